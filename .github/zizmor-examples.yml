# The examples name actions by tag, to stay readable. The action and the project's workflows pin commits.
rules:
  self-repository:
    disable: true
  unpinned-uses:
    config:
      policies:
        "actions/*": ref-pin
        org/learning-aggregator/*: ref-pin
        anthropics/claude-code-action: ref-pin
  # A comment or a tick checks out the default branch only, runs none of it, and asks for write access first.
  dangerous-triggers:
    ignore: [weekly.yml, monorepo.yml]
