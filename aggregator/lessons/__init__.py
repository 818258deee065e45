"""Finds logs, and reads their lessons as entries. Each form of log has a module in `formats`."""
