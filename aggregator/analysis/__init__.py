"""Pure functions from entries to findings: no file, clock or network."""
