- id: learning-aggregator-lint
  name: lint .learnings
  description: Points out entries that learning-aggregator cannot read as they were meant.
  entry: learning-aggregator lint
  language: python
  files: '(?i)(^|/)\.learnings/.*\.md$'
  # Two entries in different files can collide, so the whole folder is read.
  pass_filenames: false
