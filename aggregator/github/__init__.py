"""The two GitHub Actions: `job` reports, and `promotion` turns decisions into a pull request.

`entrypoint.py` and what it imports at its top run on the job's own Python before anything is installed, so they keep to
the standard library of Python 3.9. The other modules run in the container or in the private virtual environment.
"""
