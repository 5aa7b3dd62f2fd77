# Every target installs what it needs into .venv.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: train test test-bounds test-long test-libraries test-install test-oldest test-newest test-load lint format docs bench

train: .venv/has-train  ## A heads-up agent in a minute, and its win rate against each baseline
	$(BIN)/holdem train $(ARGS)

test: .venv/has-dev  ## The tests, in a few minutes
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

test-bounds: .venv/has-dev  ## Every kernel with bounds checks
	$(BIN)/python -m tests.bounds

test-long: .venv/has-dev  ## The statistical and exhaustive checks that are too slow for `make test`
	$(BIN)/pytest -m long $(ARGS)

test-libraries: .venv-libraries/ready  ## The TorchRL, Tianshou and RLlib scripts learn
	.venv-libraries/bin/pytest tests/training/test_torchrl.py tests/training/test_tianshou.py tests/training/test_rllib.py $(ARGS)

test-install:  ## A wheel and a git URL of the last commit work outside the checkout
	tests/install.sh $(PYTHON)

test-oldest:  ## The tests on the oldest versions that pyproject.toml allows
	tests/versions.sh oldest $(PYTHON) $(ARGS)

test-newest:  ## The tests on the newest versions. PYTHON=python3.14 picks the interpreter
	tests/versions.sh newest $(PYTHON) $(ARGS)

test-load: .venv/has-bench  ## A billion decisions, with every chip accounted for
	$(BIN)/python -m benchmarks.load $(ARGS)

lint: .venv/has-dev  ## ruff, mypy and the layers of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/has-dev  ## Format, rewrite the manual's tables of settings, pin new public names, then lint
	$(BIN)/python -m docs.settings_tables
	$(BIN)/python -m tests.test_public_names
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/ruff format .
	$(MAKE) lint

docs: .venv/has-docs  ## The manual and the API reference as one site, in build/site. A broken link fails it
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

bench: .venv/has-bench  ## Speed and memory beside the peers. ARGS="tables equity" picks topics
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

EXTRAS_train := train
EXTRAS_dev := train,onnx,sites,render,dev
EXTRAS_docs := train,docs
EXTRAS_bench := train,onnx,render,bench

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing holdem-env[$(EXTRAS_$*)] into .venv. The first time takes a few minutes."
	$(INSTALL) --editable ".[$(EXTRAS_$*)]"
	@touch $@

# Apart from .venv, because their pins clash with constraints.txt.
.venv-libraries/ready: pyproject.toml training/requirements.txt
	@echo "Installing TorchRL, Tianshou and RLlib into .venv-libraries. The first time takes a few minutes."
	test -x .venv-libraries/bin/python || $(PYTHON) -m venv .venv-libraries
	.venv-libraries/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--requirement training/requirements.txt --editable .
	@touch $@
