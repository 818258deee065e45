name: Stand-in for actions/upload-artifact
description: Copies files to a folder.
inputs:
  name: {default: ""}
  path: {default: ""}
  if-no-files-found: {default: ""}
  include-hidden-files: {default: ""}
  overwrite: {default: ""}
runs:
  using: composite
  steps:
    - id: work
      shell: bash
      env:
        WITH_NAME: ${{ inputs.name }}
        WITH_PATH: ${{ inputs.path }}
        WITH_OVERWRITE: ${{ inputs.overwrite }}
      run: '"$E2E_PYTHON" "$E2E_STAND_INS/actions.py" upload'
