- id: learning-aggregator-lint
  name: lint .learnings
  description: Points out entries that learning-aggregator cannot read as they were meant.
  entry: learning-aggregator lint
  language: python
  files: '(?i)(^|/)\.learnings/.*\.md$'
  # Two entries in different files can collide, so the whole folder is read.
  pass_filenames: false
- id: learning-aggregator-check
  name: checks behind rules
  description: Judges what is staged by the checks in .learning-aggregator/checks, and fails only for a blocking hit.
  # A check that cannot be read must not block the commit that repairs it.
  entry: learning-aggregator check --staged --warn-unreadable
  language: python
  additional_dependencies: ["ast-grep-cli>=0.39"]
  stages: [pre-commit]
  # A deletion can be a hit too, and pre-commit lists no deleted file.
  always_run: true
  pass_filenames: false
  # pre-commit hides the output of a hook that passes, as this one does for a hit that is not blocking.
  verbose: true
