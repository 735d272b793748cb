# Needs Python 3.14 or later. Everything else goes into .venv, at the versions in requirements.lock.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# One thread for each test process: the cores are shared out by pytest, not by torch.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

.PHONY: help demo run test test-slow test-servers lint bench lock

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

demo: $(VENV)/has-slangq ## Load an example study and serve it
	@$(BIN)/slangq demo $(ARGS)

run: $(VENV)/has-slangq ## Serve your own site
	@$(BIN)/slangq serve $(ARGS)

test: $(VENV)/has-tools ## Run the quick tests
	$(PYTEST) -m "not slow" --no-migrations $(ARGS)

test-slow: $(VENV)/has-tools ## Run the others: real models, browsers, installs, kills and servers
	$(PYTEST) -m slow $(ARGS)

test-servers: $(VENV)/has-tools ## Run the database and job tests on throwaway PostgreSQL and Redis servers
	$(BIN)/python -m tests.servers env $(PYTEST) -m "database and not (sqlite or models or browser or install)" $(ARGS)

lint: $(VENV)/has-tools ## Check style, types and the layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

bench: $(VENV)/has-tools ## Run the benchmarks; ARGS names some of them
	$(BIN)/python -m benchmarks $(ARGS)

lock: ## Pin the newest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear $(VENV)
	$(INSTALL) --editable '.[models,dev]'
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' > requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "slangq needs Python 3.14 or later. Name one: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/has-slangq: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing slangq into $(VENV). The first time, this takes a few minutes."
	@$(INSTALL) --constraint requirements.lock --editable '.[models]'
	@touch $@

$(VENV)/has-tools: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing slangq and its test tools into $(VENV). The first time, this takes a few minutes."
	@$(INSTALL) --constraint requirements.lock --editable '.[models,dev]'
	@[ -n "$$CI" ] || command -v chromium >/dev/null || $(BIN)/playwright install chromium || echo "Without Chromium, the browser tests are skipped."
	@touch $@ $(VENV)/has-slangq
