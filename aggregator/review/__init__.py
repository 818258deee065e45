"""A review: the worksheet that an agent is given, its verdicts, and their record."""
