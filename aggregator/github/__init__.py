"""The two GitHub Actions: `job` reports, and `promotion` turns decisions into a pull request.

`runner`, `marker`, `decisions`, `gate`, `plan`, `launcher`, `container` and `environment` run on the job's own Python
before anything is installed, so they keep to the standard library of Python 3.9. The other modules run in the
container or in the private virtual environment.
"""
