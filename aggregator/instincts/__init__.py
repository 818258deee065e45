"""Learns from a coding agent's tool calls and feeds the lessons back: the `pos-instincts` command."""
