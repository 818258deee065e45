name: Stand-in for actions/cache/restore
description: Restores from a folder.
inputs:
  path: {default: ""}
  key: {default: ""}
  restore-keys: {default: ""}
runs:
  using: composite
  steps:
    - id: work
      shell: bash
      env:
        WITH_PATH: ${{ inputs.path }}
        WITH_KEY: ${{ inputs.key }}
        WITH_RESTORE_KEYS: ${{ inputs.restore-keys }}
      run: '"$E2E_PYTHON" "$E2E_STAND_INS/actions.py" restore'
