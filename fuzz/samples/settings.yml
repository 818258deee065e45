# Settings
path: [.learnings]
min-recurrence: 3
min-tasks: 2
window-days: 30
discover: no
since: 2026-01-01
terminal-statuses: promoted, resolved
ignore-repeats:
  - ERR-20260201-001  # dismissed
