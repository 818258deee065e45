# Add this to .pre-commit-config.yaml.
repos:
  - repo: https://github.com/org/learning-aggregator
    rev: v1.4.0
    hooks:
      # For logs in other folders, list them: args: [packages/api/.learnings]
      - id: learning-aggregator-lint
      - id: learning-aggregator-check
