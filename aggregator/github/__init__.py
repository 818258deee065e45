"""The GitHub Action.

`runner`, `gate`, `plan` and `launcher` run on the job's own Python before anything is installed, so they keep to the
standard library of Python 3.9. `job` and what it imports run in the container or the private virtual environment.
"""
