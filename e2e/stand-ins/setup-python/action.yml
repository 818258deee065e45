name: Stand-in for actions/setup-python
description: Names the suite's own Python.
inputs:
  python-version: {default: ""}
  update-environment: {default: ""}
outputs:
  python-path:
    value: ${{ steps.work.outputs.python-path }}
runs:
  using: composite
  steps:
    - id: work
      shell: bash
      env:
        WITH_UPDATE_ENVIRONMENT: ${{ inputs.update-environment }}
      run: '"$E2E_PYTHON" "$E2E_STAND_INS/actions.py" setup_python'
