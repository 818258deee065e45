name: Stand-in for actions/cache/save
description: Saves to a folder.
inputs:
  path: {default: ""}
  key: {default: ""}
runs:
  using: composite
  steps:
    - id: work
      shell: bash
      env:
        WITH_PATH: ${{ inputs.path }}
        WITH_KEY: ${{ inputs.key }}
      run: '"$E2E_PYTHON" "$E2E_STAND_INS/actions.py" save'
