# shellcheck shell=bash
# Installs development tools outside the checkout, once. Sourced by e2e and lint-workflows.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/learning-aggregator

# A folder whose name changes with what is installed in it.
tool_folder() {
  echo "$tools/$1-$(echo "${@:2}" | cksum | cut -d ' ' -f 1)"
}

# from_pypi REQUIREMENT...: puts a virtual environment with these first on the PATH.
from_pypi() {
  local folder
  folder=$(tool_folder pypi "$(python3 --version)" "$@")
  if [[ ! -e $folder/finished ]]; then
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
    touch "$folder/finished"
  fi
  PATH=$folder/bin:$PATH
}

# from_conda_forge SPEC...: puts these programs first on the PATH. Without micromamba, conda's py-rattler gets them.
from_conda_forge() {
  local folder
  folder=$(tool_folder conda "$@")
  if [[ ! -e $folder/finished ]]; then
    rm -rf "$folder"
    if command -v micromamba >/dev/null; then
      micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
    else
      (from_pypi py-rattler && python3 - "$folder" "$@") <<'PYTHON'
import asyncio, sys, rattler

async def install(folder, *specs):
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, show_progress=False)

asyncio.run(install(*sys.argv[1:]))
PYTHON
    fi
    touch "$folder/finished"
  fi
  PATH=$folder/bin:$PATH
}
