"""`python -m aggregator` is `learning-aggregator`."""

from aggregator.cli import program

program()
