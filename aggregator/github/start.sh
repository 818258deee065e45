#!/usr/bin/env bash
# Runs entrypoint.py, with these arguments, on the first Python that starts: one that actions/setup-python downloaded,
# one that it had cached, or the job's own. The first two stay off the job's PATH.
set -euo pipefail
entrypoint=$(dirname "${BASH_SOURCE[0]}")/../../entrypoint.py

for python in "${DOWNLOADED_PYTHON:-}" "${CACHED_PYTHON:-}" python3; do
  libraries=${LD_LIBRARY_PATH:-}
  if [[ $python == */bin/* ]]; then
    # In a job container, such a Python finds its own library only if it is told where.
    libraries=${python%/bin/*}/lib${libraries:+:$libraries}
  fi
  if [[ $python ]] && LD_LIBRARY_PATH=$libraries "$python" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 9))' 2>/dev/null; then
    LD_LIBRARY_PATH=$libraries exec "$python" -E -s -B "$entrypoint" "$@"
  fi
done

if [[ ${*: -1} != probe ]]; then
  echo "::error title=learning-aggregator::this job has no Python 3.11 or later, and actions/setup-python has none that" \
    "runs here; in a Debian container, add the step \`- run: apt-get update && apt-get install --yes python3-venv git\`" \
    "before the checkout"
fi
exit 2
