name: Stand-in for actions/download-artifact
description: Copies artifacts from a folder.
inputs:
  name: {default: ""}
  pattern: {default: ""}
  path: {default: ""}
runs:
  using: composite
  steps:
    - id: work
      shell: bash
      env:
        WITH_NAME: ${{ inputs.name }}
        WITH_PATTERN: ${{ inputs.pattern }}
        WITH_PATH: ${{ inputs.path }}
      run: '"$E2E_PYTHON" "$E2E_STAND_INS/actions.py" download'
