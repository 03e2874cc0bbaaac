PYTHON ?= python3
BIN := .venv/bin

.PHONY: bytecode demo test test-slow lint bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

demo: .venv/installed
	@$(BIN)/python examples/run_demo.py build/demo

# Hundreds of tests start the command. Where PYTHONDONTWRITEBYTECODE is set, each would compile the source anew.
bytecode: .venv/installed-dev
	@$(BIN)/python -m compileall -q src

test: bytecode
	$(BIN)/python -m pytest -q -n auto --dist worksteal

# The long tests. Those that start agent clients or other languages' test runners skip unless .ci/run installed them.
test-slow: bytecode
	$(BIN)/python -m pytest -q -n auto --dist worksteal -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench DATA="--corpora PATH --clones PATH" adds the figures that need real data; see docs/benchmarks/README.md.
bench: .venv/installed-dev
	@for area in workflows work_overhead policy scout map check governor init replay learn; do \
		printf '\n## %s\n' $$area; $(BIN)/python -m bench.$$area $(DATA) || exit; \
	done
