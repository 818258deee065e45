name: Stand-in for actions/checkout
description: Clones from a folder.
inputs:
  repository: {default: "${{ github.repository }}"}
  ref: {default: ""}
  token: {default: ""}
  fetch-depth: {default: "1"}
  persist-credentials: {default: ""}
runs:
  using: composite
  steps:
    - id: work
      shell: bash
      env:
        WITH_REPOSITORY: ${{ inputs.repository }}
        WITH_REF: ${{ inputs.ref }}
        WITH_FETCH_DEPTH: ${{ inputs.fetch-depth }}
      run: '"$E2E_PYTHON" "$E2E_STAND_INS/actions.py" checkout'
