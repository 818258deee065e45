# shellcheck shell=bash
# Sourced by the other scripts: goes to the checkout's root, and puts its own virtual environment first on the PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# setup [EXTRAS]: installs the package into .venv, again only when pyproject.toml has changed.
setup() {
  local stamp=.venv/installed${1:+-$1}
  if ! cmp --silent pyproject.toml "$stamp"; then
    if [[ ! -x .venv/bin/pip ]] && ! python3 -m venv .venv; then
      echo "Python 3.11 or later is needed, with its venv module (on Debian: apt install python3-venv)." >&2
      exit 2
    fi
    .venv/bin/pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}" >&2
    cp pyproject.toml "$stamp"
  fi
  PATH=$PWD/.venv/bin:$PATH
}
