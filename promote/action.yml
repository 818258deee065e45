name: Learning aggregator, promote
description: Turns a box ticked in learning-aggregator's issue, or a comment, into a pull request that adds the rule.
branding:
  icon: git-pull-request
  color: purple

inputs:
  # Give these the values that the report was made with, or keep them in .learning-aggregator.yml for both actions.
  path:
    description: Folders, files or globs to read, one a line. The default is .learnings and the other usual places.
  discover:
    description: Whether the other usual places for logs are read too. The default is true, unless path is set.
  lineage:
    description: With declared, history is not read. By default git is used where there is history, which needs fetch-depth 0.
  as-of:
    description: The scan date, as YYYY-MM-DD. The default is today in UTC.
  min-recurrence:
    description: Sightings that make a pattern ready. The default is 3.
  min-tasks:
    description: Distinct tasks that they must come from. The default is 2.
  window-days:
    description: Days that they must fall within. The default is 30.
  stale-days:
    description: Days without a sighting that make a pattern stale. The default is 90.
  terminal-statuses:
    description: The statuses that close an entry. The default is promoted, promoted_to_skill, resolved, wont_fix.
  since:
    description: Leave out entries last seen before this day.
  area:
    description: Leave out entries of other areas.
  ignore-repeats:
    description: Entry IDs or suggested keys to keep out of repeats.
  guess-rules:
    description: With false, only a tracker comment shows that an instruction file has a rule for a finding.

  report-id:
    description: The report whose issue this job acts on. Each report has a pull request of its own.
  evals-path:
    description: The folder of the eval cases. Where it exists, each rule comes with a case.
    default: .evals
  github-token:
    description: The token that commits, opens the pull request and replies, and that checks who may decide.
    default: ${{ github.token }}
  bot-login:
    description: The login that the token posts as. Set it for a GitHub App's token.
  runtime:
    description: container, python, or auto, which takes the container where Docker can serve.
    default: auto
  image:
    description: Your own image of the Dockerfile, in place of the published one or a build.

outputs:
  ran:
    description: Whether the event held a decision by someone with write access.
    value: ${{ steps.job.outputs.ran || 'false' }}
  pull-request-url:
    description: The address of the pull request that holds the decision, or empty.
    value: ${{ steps.job.outputs.pull-request-url }}

runs:
  using: composite
  steps:
    - name: Look for a Python that can start the job
      id: probe
      shell: bash
      env:
        AGGREGATOR_BOT_LOGIN: ${{ inputs.bot-login }}
        AGGREGATOR_REPORT_ID: ${{ inputs.report-id }}
        AGGREGATOR_RUNTIME: ${{ inputs.runtime }}
        AGGREGATOR_IMAGE: ${{ inputs.image }}
      run: bash "$GITHUB_ACTION_PATH/../aggregator/github/start.sh" promote probe || echo "failed=true" >> "$GITHUB_OUTPUT"

    # The job may still run in the container if this fails, and otherwise a later step says what to do.
    - name: Set up a private Python
      id: cached
      if: steps.probe.outputs.failed == 'true'
      continue-on-error: true
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - name: Try that Python
      id: retry
      if: steps.probe.outputs.failed == 'true'
      shell: bash
      env:
        CACHED_PYTHON: ${{ steps.cached.outputs.python-path }}
        AGGREGATOR_BOT_LOGIN: ${{ inputs.bot-login }}
        AGGREGATOR_REPORT_ID: ${{ inputs.report-id }}
        AGGREGATOR_RUNTIME: ${{ inputs.runtime }}
        AGGREGATOR_IMAGE: ${{ inputs.image }}
      run: |
        bash "$GITHUB_ACTION_PATH/../aggregator/github/start.sh" promote probe ||
          echo "empty-tool-cache=$RUNNER_TEMP/learning-aggregator-tools" >> "$GITHUB_OUTPUT"

    # The runner's cached build may need a newer C library than a job container has. With an empty tool cache,
    # setup-python downloads the build for the container's own system.
    - name: Download a private Python
      id: downloaded
      if: steps.retry.outputs.empty-tool-cache != ''
      continue-on-error: true
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      env:
        AGENT_TOOLSDIRECTORY: ${{ steps.retry.outputs.empty-tool-cache }}
      with:
        python-version: "3.13"
        update-environment: false

    - name: Collect the decision in a pull request
      id: job
      shell: bash
      env:
        CACHED_PYTHON: ${{ steps.cached.outputs.python-path }}
        DOWNLOADED_PYTHON: ${{ steps.downloaded.outputs.python-path }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        AGGREGATOR_PATH: ${{ inputs.path }}
        AGGREGATOR_DISCOVER: ${{ inputs.discover }}
        AGGREGATOR_LINEAGE: ${{ inputs.lineage }}
        AGGREGATOR_AS_OF: ${{ inputs.as-of }}
        AGGREGATOR_MIN_RECURRENCE: ${{ inputs.min-recurrence }}
        AGGREGATOR_MIN_TASKS: ${{ inputs.min-tasks }}
        AGGREGATOR_WINDOW_DAYS: ${{ inputs.window-days }}
        AGGREGATOR_STALE_DAYS: ${{ inputs.stale-days }}
        AGGREGATOR_TERMINAL_STATUSES: ${{ inputs.terminal-statuses }}
        AGGREGATOR_SINCE: ${{ inputs.since }}
        AGGREGATOR_AREA: ${{ inputs.area }}
        AGGREGATOR_IGNORE_REPEATS: ${{ inputs.ignore-repeats }}
        AGGREGATOR_GUESS_RULES: ${{ inputs.guess-rules }}
        AGGREGATOR_REPORT_ID: ${{ inputs.report-id }}
        AGGREGATOR_EVALS_PATH: ${{ inputs.evals-path }}
        AGGREGATOR_GITHUB_TOKEN: ${{ inputs.github-token }}
        AGGREGATOR_BOT_LOGIN: ${{ inputs.bot-login }}
        AGGREGATOR_RUNTIME: ${{ inputs.runtime }}
        AGGREGATOR_IMAGE: ${{ inputs.image }}
      run: bash "$GITHUB_ACTION_PATH/../aggregator/github/start.sh" promote launch
