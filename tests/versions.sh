#!/usr/bin/env bash
# Runs the tests in a scratch environment, on the oldest versions that pyproject.toml allows or on the newest.
# Usage: tests/versions.sh oldest|newest PYTHON [pytest's arguments]
set -euo pipefail
cd "$(dirname "$0")/.."
end=$1 python=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export NUMBA_CACHE_DIR=$scratch/kernels PATH=$scratch/venv/bin:$PATH

"$python" -m venv "$scratch/venv"
python - "$end" >"$scratch/pins.txt" <<'PYTHON'
import sys, tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
extras = project["optional-dependencies"]
if sys.argv[1] == "oldest":
    for_users = [each for extra in ("train", "onnx", "sites", "render") for each in extras[extra]]
    for requirement in project["dependencies"] + for_users:
        print(requirement.replace(">=", "=="))
PYTHON
python -m pip install --quiet --disable-pip-version-check --no-compile \
  --constraint "$scratch/pins.txt" --editable ".[train,onnx,sites,render,dev]"
python --version
python -m pip freeze --exclude-editable | grep -iE '^(numba|numpy|gymnasium|pettingzoo|onnxruntime|torch|stable.baselines3)='
pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
