# Add this to .pre-commit-config.yaml. For other folders, list them: args: [packages/api/.learnings]
repos:
  - repo: https://github.com/org/learning-aggregator
    rev: v1.0.0
    hooks:
      - id: learning-aggregator-lint
