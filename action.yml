name: Learning aggregator
description: Finds the mistakes that coding agents keep logging, and reports them in one issue or comment.
branding:
  icon: repeat
  color: purple

inputs:
  # The options of the scan have no defaults here, so that .learning-aggregator.yml applies where they are left out.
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
  fail-on:
    description: "When the step fails after it has reported: never (the default), ready or followup."
  from-state:
    description: State files, folders or globs to merge, one a line. No logs are read.

  checks:
    description: "Whether a pull request is judged by its base's checks: true, false, or only, which makes no report."
    default: "true"
  trigger:
    description: The event to act as, which decides where the report goes. The default is the real event.
  post:
    description: With false, everything is written and nothing is posted.
    default: "true"
  issue-number:
    description: An issue or pull request to comment on.
  issue-mode:
    description: new opens an issue and closes the last one; update keeps one issue, or one comment, up to date.
    default: new
  boxes:
    description: "Whether the issue has boxes to tick: true, false, or auto, which looks for the promote action's job."
    default: auto
  labels:
    description: Labels for new issues, separated by commas or lines.
  github-token:
    description: The token that posts, and that checks who may use the slash command.
    default: ${{ github.token }}
  bot-login:
    description: The login that the token posts as. Set it for a GitHub App's token.
  report-id:
    description: Keeps the caches, artifacts and issues of several scans apart.
  report-path:
    description: The folder for the report files, or the path of the YAML file. The default is a temporary folder.
  artifact-name:
    description: The artifact for the report files; none skips the upload.
    default: gap-report
  state-artifact:
    description: An artifact for the state, which from-state merges in a later job; none skips the upload.
    default: none
  cache:
    description: Restore and save the state.
    default: "true"
  cache-path:
    description: The folder for the state. The default is a temporary folder.
  evals-path:
    description: The folder that holds the existing eval cases and their index.
    default: .evals
  runtime:
    description: container, python, or auto, which takes the container where Docker can serve.
    default: auto
  image:
    description: Your own image of the Dockerfile, in place of the published one or a build.

outputs:
  ran:
    description: Whether a report was made. It is false for a comment that did not ask for one, or may not.
    value: ${{ steps.job.outputs.ran || 'false' }}
  report-path:
    description: The path of the YAML report.
    value: ${{ steps.job.outputs.report-path }}
  artifact-name:
    description: The name of the report's artifact, or empty.
    value: ${{ steps.job.outputs.artifact-name }}
  comment-url:
    description: The address of the issue or comment that holds the findings, or empty.
    value: ${{ steps.job.outputs.comment-url }}
  promotion-ready-total:
    description: The number of patterns that are ready for a rule.
    value: ${{ steps.job.outputs.promotion-ready-total || '0' }}
  followup-required:
    description: Whether something is ready, reopened or stale.
    value: ${{ steps.job.outputs.followup-required || 'false' }}
  has-eval-candidates:
    description: Whether eval-candidates lists anything.
    value: ${{ steps.job.outputs.has-eval-candidates || 'false' }}
  eval-candidates:
    description: A JSON list of the patterns that need an eval case.
    value: ${{ steps.job.outputs.eval-candidates || '[]' }}
  check-hits:
    description: The number of hits in a pull request, blocking or not.
    value: ${{ steps.job.outputs.check-hits || '0' }}

runs:
  using: composite
  steps:
    - name: Look for a Python that can start the job
      id: probe
      shell: bash
      env:
        AGGREGATOR_BOT_LOGIN: ${{ inputs.bot-login }}
        AGGREGATOR_REPORT_ID: ${{ inputs.report-id }}
        AGGREGATOR_CHECKS: ${{ inputs.checks }}
        AGGREGATOR_RUNTIME: ${{ inputs.runtime }}
        AGGREGATOR_IMAGE: ${{ inputs.image }}
      run: bash "$GITHUB_ACTION_PATH/aggregator/github/start.sh" probe || echo "failed=true" >> "$GITHUB_OUTPUT"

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
        AGGREGATOR_CHECKS: ${{ inputs.checks }}
        AGGREGATOR_RUNTIME: ${{ inputs.runtime }}
        AGGREGATOR_IMAGE: ${{ inputs.image }}
      run: |
        bash "$GITHUB_ACTION_PATH/aggregator/github/start.sh" probe ||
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

    - name: Decide whether to run
      id: plan
      shell: bash
      env:
        CACHED_PYTHON: ${{ steps.cached.outputs.python-path }}
        DOWNLOADED_PYTHON: ${{ steps.downloaded.outputs.python-path }}
        AGGREGATOR_BOT_LOGIN: ${{ inputs.bot-login }}
        AGGREGATOR_REPORT_ID: ${{ inputs.report-id }}
        AGGREGATOR_CACHE: ${{ inputs.cache }}
        AGGREGATOR_CACHE_PATH: ${{ inputs.cache-path }}
        AGGREGATOR_CHECKS: ${{ inputs.checks }}
        AGGREGATOR_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: bash "$GITHUB_ACTION_PATH/aggregator/github/start.sh" plan

    - name: Restore the state
      if: steps.plan.outputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.state-file }}
        key: ${{ steps.plan.outputs.cache-key }}
        restore-keys: ${{ steps.plan.outputs.cache-prefix }}

    - name: Aggregate the learnings
      id: job
      if: steps.plan.outputs.wanted == 'true'
      shell: bash
      env:
        CACHED_PYTHON: ${{ steps.cached.outputs.python-path }}
        DOWNLOADED_PYTHON: ${{ steps.downloaded.outputs.python-path }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        AGGREGATOR_PATH: ${{ inputs.path }}
        AGGREGATOR_DISCOVER: ${{ inputs.discover }}
        AGGREGATOR_GUESS_RULES: ${{ inputs.guess-rules }}
        AGGREGATOR_FROM_STATE: ${{ inputs.from-state }}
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
        AGGREGATOR_FAIL_ON: ${{ inputs.fail-on }}
        AGGREGATOR_TRIGGER: ${{ inputs.trigger }}
        AGGREGATOR_POST: ${{ inputs.post }}
        AGGREGATOR_ISSUE_NUMBER: ${{ inputs.issue-number }}
        AGGREGATOR_ISSUE_MODE: ${{ inputs.issue-mode }}
        AGGREGATOR_BOXES: ${{ inputs.boxes }}
        AGGREGATOR_LABELS: ${{ inputs.labels }}
        AGGREGATOR_GITHUB_TOKEN: ${{ inputs.github-token }}
        AGGREGATOR_BOT_LOGIN: ${{ inputs.bot-login }}
        AGGREGATOR_REPORT_ID: ${{ inputs.report-id }}
        AGGREGATOR_REPORT_PATH: ${{ inputs.report-path }}
        AGGREGATOR_ARTIFACT_NAME: ${{ inputs.artifact-name }}
        AGGREGATOR_STATE_ARTIFACT: ${{ inputs.state-artifact }}
        AGGREGATOR_CACHE: ${{ inputs.cache }}
        AGGREGATOR_CACHE_PATH: ${{ inputs.cache-path }}
        AGGREGATOR_EVALS_PATH: ${{ inputs.evals-path }}
        AGGREGATOR_CHECKS: ${{ inputs.checks }}
        AGGREGATOR_RUNTIME: ${{ inputs.runtime }}
        AGGREGATOR_IMAGE: ${{ inputs.image }}
      run: bash "$GITHUB_ACTION_PATH/aggregator/github/start.sh" launch

    - name: Save the state
      if: ${{ !cancelled() && steps.plan.outputs.save-cache == 'true' && steps.job.outputs.delivered == 'true' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.plan.outputs.state-file }}
        key: ${{ steps.plan.outputs.cache-key }}

    - name: Upload the report
      if: ${{ !cancelled() && steps.job.outputs.artifact-name != '' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.job.outputs.artifact-name }}
        path: ${{ steps.job.outputs.artifact-files }}
        if-no-files-found: error
        include-hidden-files: true
        overwrite: true

    - name: Upload the state
      if: ${{ !cancelled() && steps.job.outputs.state-artifact != '' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.job.outputs.state-artifact }}
        path: ${{ steps.plan.outputs.state-file }}
        if-no-files-found: error
        include-hidden-files: true
        overwrite: true
