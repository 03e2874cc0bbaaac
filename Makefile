PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

demo: .venv/installed
	@$(BIN)/python examples/run_demo.py build/demo

test: .venv/installed-dev
	$(BIN)/python -m pytest -q -n auto

# The long tests. Those that start agent clients or other languages' test runners skip unless .ci/run installed them.
test-slow: .venv/installed-dev
	$(BIN)/python -m pytest -q -n auto -m slow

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
