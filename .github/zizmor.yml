rules:
  # `uses: $/` works on github.com only, and a fork may live on GitHub Enterprise Server.
  self-repository:
    disable: true
