PYTHON ?= python3
BIN := .venv/bin

.PHONY: figures test lab bench readme

# Run every notebook, or some: make figures ONLY="3 4"
figures: .venv/installed
	$(BIN)/playtrace figures --out . $(ONLY)

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

lab: .venv/installed
	$(BIN)/jupyter lab notebooks

bench: .venv/installed-bench
	set -e; for script in tests/benchmarks/bench_*.py; do $(BIN)/python $$script; done

# Copy the notebooks' results from figures/claims-*.csv into the README's tables.
readme: .venv/installed
	$(BIN)/python tests/readme_tables.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[test,dask]'
	touch $@

.venv/installed-bench: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	touch $@
