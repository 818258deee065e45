name: Test
on:
  push: {branches: [main]}
  pull_request:
  workflow_call:
permissions: {contents: read}
jobs:
  test:
    strategy:
      matrix:
        python: ["3.11", "3.12", "3.13"]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false} # a test upgrades from an earlier commit
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: scripts/test

  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: pip install --editable ".[lint]"
      - run: ruff check && ruff format --check && mypy
      - run: scripts/lint-workflows

  # The action as it is in this commit, on the sample log, in each kind of job that it supports.
  action:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: container, runner: ubuntu-latest, runtime: container}
          - {name: python, runner: ubuntu-latest, runtime: python}
          - {name: slim, runner: ubuntu-slim, runtime: auto}
          - {name: job-container, runner: ubuntu-latest, runtime: auto, container: "ubuntu:24.04"}
          - {name: older-job-container, runner: ubuntu-latest, runtime: auto, container: "ubuntu:22.04"}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }} # zizmor: ignore[unpinned-images] it stands for any user's image
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - id: learnings
        uses: ./
        with:
          path: examples/.learnings
          as-of: "2026-04-01"
          runtime: ${{ matrix.runtime }}
          report-id: ${{ matrix.name }}
          post: false
      - name: Check the outputs
        env:
          REPORT: ${{ steps.learnings.outputs.report-path }}
          READY: ${{ steps.learnings.outputs.promotion-ready-total }}
        run: test "$READY" -gt 0 && grep "promotion_ready_total. $READY" "$REPORT"
