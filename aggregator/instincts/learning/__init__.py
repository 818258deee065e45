"""From observed calls to evidence, and from evidence to instincts."""
