message: Use datetime.now(UTC).
paths: ["api/**/*.py"]
line: datetime\.now\(\)
examples:
  bad: ["start = datetime.now()"]
  good: ["start = datetime.now(UTC)"]
