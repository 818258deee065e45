"""What `keys`, `promote`, `dismiss` and `init` would change. Nothing here writes a file."""
