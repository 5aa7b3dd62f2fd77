#!/usr/bin/env bash
# Installs the last commit outside the checkout, from a wheel and from a git URL, and uses it as a user would.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${1:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export NUMBA_CACHE_DIR=$scratch/kernels

"$python" -m venv venv
pip() { venv/bin/python -m pip --quiet --disable-pip-version-check "$@"; }
install() { pip install --no-compile --constraint "$root/constraints.txt" "$@"; }
needs() {  # needs EXTRA ARGUMENTS...: the command fails, and names the extra
  if venv/bin/holdem "${@:2}" >refusal 2>&1; then exit 1; fi
  grep -F "[$1]" refusal
}
git clone --quiet "$root" clone
pip wheel --no-deps --wheel-dir dist ./clone
rm -rf clone
sources=("$(echo dist/*.whl)" "git+file://localhost$root")  # An older pip needs the host.
model=$root/tests/samples/model-v1.onnx older_site=$root/tests/samples/full-tilt.txt

for source in "${sources[@]}"; do
  pip uninstall --yes holdem-env 2>/dev/null
  install "$source"
  venv/bin/python - <<'PYTHON'
import importlib.metadata, importlib.resources, importlib.util

assert importlib.util.find_spec("torch") is None
assert importlib.resources.files("holdem_env").joinpath("py.typed").is_file()
assert importlib.metadata.metadata("holdem-env")["License-Expression"] == "MIT"
assert any(file.name == "LICENSE" for file in importlib.metadata.files("holdem-env"))
PYTHON
  venv/bin/holdem eval heads-up push-fold-nash --stack 200 --hands 1000 --seed 0 --estimator all-in --report report.html
  venv/bin/holdem eval six-max random --num-players 6 --hands 1200 --seed 0 --estimator all-in
  printf 'call\n' | venv/bin/holdem play --seed 0 | tail -n 4
  venv/bin/holdem solve --variant leduc
  needs train train
  needs onnx eval "$model" random --variant leduc
  needs sites replay "$older_site"
done

for extra in "${sources[0]}[train,onnx,sites]" "holdem-env[train,onnx,sites] @ ${sources[1]}"; do
  pip uninstall --yes holdem-env
  install "$extra"
  rm -rf run
  venv/bin/holdem train push-fold --decisions 50000 --out run --hands 0
  venv/bin/holdem exploit run --method exact --stack 200
  venv/bin/holdem export run run/model.onnx
  venv/bin/holdem eval run/model.onnx random --stack 200 --hands 200 --seed 0 --estimator all-in
  venv/bin/holdem replay "$older_site"
  venv/bin/python -c 'from holdem_env.learning import recipes; [*map(recipes.load_recipe, recipes.BUILT_IN)]'
done
echo "Both installs work."
