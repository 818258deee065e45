# Settings for learning-aggregator, read by the command and by the action. A flag or an input wins over this file.

# Take tasks and dates from git too, where the entries do not give them.
lineage: git

# A problem is ready for a rule at this many sightings, in this many tasks, within this many days.
# min-recurrence: 3
# min-tasks: 2
# window-days: 30

# Entries that were wrongly grouped as a repeat, by ID.
# keep-apart: [LRN-20260301-001]
