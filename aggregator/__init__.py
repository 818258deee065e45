"""Reads coding agents' `.learnings/` logs and says which problems recur."""

__version__ = "0.1.0"
