version: 2
updates:
  - package-ecosystem: github-actions
    directories: [/, /promote]
    schedule: {interval: monthly}
    cooldown: {default-days: 7}
    groups:
      actions: {patterns: ["*"]}
