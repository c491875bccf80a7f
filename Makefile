# The first Python that will do. hmmlearn has no wheel for 3.14, and would need a C++ compiler.
SUITABLE := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name -c '$(SUITABLE)' >/dev/null 2>&1 && echo $$name && break; done)
BIN := .venv/bin
# Two workers, each without threads of its own to compete for the cores.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

.PHONY: paper figures publish test check lint lab bench claims

# Run every notebook, or some: make figures ONLY="3 4"
figures: .venv/installed
	$(BIN)/playtrace figures --out . $(ONLY)

# Only what the two papers show, from the notebooks' own cells.
paper: .venv/installed
	$(BIN)/playtrace figures --out . --paper

# Run every notebook, after making the notebooks' present settings the published ones.
publish: .venv/installed
	$(BIN)/playtrace figures --out . --publish $(ONLY)
	$(BIN)/python tests/claims_tables.py

test: lint
	$(BIN)/python tests/compile_first.py
	$(PYTEST)

# For everyday work: everything but the tests marked slow.
check: lint
	$(BIN)/python tests/compile_first.py
	$(PYTEST) -m "not slow"

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: .venv/installed
	$(BIN)/jupyter lab

bench: .venv/installed-bench
	set -e; for script in tests/benchmarks/bench_*.py; do $(BIN)/python $$script; done

# Copy the notebooks' claims and closing findings into docs/claims.md.
claims: .venv/installed
	$(BIN)/python tests/claims_tables.py

.venv/pyvenv.cfg:
	@test -n "$(PYTHON)" || { \
		echo "Found no Python 3.11, 3.12 or 3.13, and hmmlearn has no wheel for later ones."; \
		echo "Install one of those, or use conda: conda env create -f environment.yml"; \
		echo "With a C++ compiler, a later one works too: make $(MAKECMDGOALS) PYTHON=python3"; \
		exit 1; } >&2
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable '.[heroes,starcraft]'
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[test,dask]'
	touch $@

.venv/installed-bench: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	touch $@
