PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint install

run: install  ## make run CATALOG=file.fits
	$(BIN)/sharc-viz serve $(if $(CATALOG),"$(CATALOG)")

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

install: .venv/installed .venv/kernels-current

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

# Numba's cache misses a change to a kernel that is called from another file.
.venv/kernels-current: .venv/installed $(shell grep -rlE '@(kernel|intrinsic)' --include='*.py' sharc_viz)
	find sharc_viz -name '*.nb[ic]' -delete
	touch $@
