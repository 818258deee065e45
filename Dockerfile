# Any Debian-based image with Python 3.11 or later and its venv module will do.
ARG BASE_IMAGE=python:3.13-slim-trixie
FROM ${BASE_IMAGE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /action/
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --require-hashes --only-binary :all: --requirement /action/requirements.txt

COPY entrypoint.py /action/
COPY schema /action/schema
COPY aggregator /action/aggregator
# The action runs the image as the runner's user, whoever that is.
RUN /opt/venv/bin/python -m compileall -q /action && chmod -R a+rX /action

USER 65534:65534
ENTRYPOINT ["/opt/venv/bin/python", "-E", "-s", "/action/entrypoint.py"]
