# Settings for learning-aggregator, read by the command and by the action. A flag or an input wins over this file.

# A problem is ready for a rule at this many sightings, in this many tasks, within this many days.
# min-recurrence: 3
# min-tasks: 2
# window-days: 30

# The file that takes new rules. Without this, they go into the files that your agents read.
# into: docs/agent-rules.md

# Entries that were wrongly grouped as a repeat, by ID.
# keep-apart: [LRN-20260301-001]
