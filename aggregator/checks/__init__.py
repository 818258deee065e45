"""Checks behind rules: their format, and judging a change by them. Hooks import this package, so it imports nothing."""

FOLDER = ".learning-aggregator/checks"
