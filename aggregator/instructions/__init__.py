"""The files that coding agents read: which there are, and the rules in them. `edits` and `placement` add a rule."""

from aggregator.instructions.paths import missing_paths
from aggregator.instructions.rules import read_rules

__all__ = ["missing_paths", "read_rules"]
