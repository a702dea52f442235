PYTHON ?= python3
PORT ?=
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run test lint

run: $(VENV)/requirements.installed
	$(BIN)/python -m hdexplore.cli $(if $(PORT),--port $(PORT))

# The kernels are compiled first, or each worker and each server would compile them too.
test: $(VENV)/requirements-test.installed
	$(BIN)/python -c 'from hdexplore import launch; launch.prepare()'
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/requirements-lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("hdexplore needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: %.txt $(wildcard requirements*.txt) | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check -r $<
	@touch $@
