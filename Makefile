include student.mk

NOTEBOOKS ?= notebooks solutions
# The tests already use every core, one notebook or file to each.
RUN := OMP_NUM_THREADS=1 PATH="$(abspath $(BIN)):$$PATH"
NBVAL := -p mlcourse.quick_imports --nbval --dist loadscope --no-loadscope-reorder -n auto -q

.PHONY: test lint test-units test-notebooks test-browser test-matrix test-guard test-latest
.PHONY: notebooks site demo bench lock

test: lint test-units test-notebooks

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-units: setup
	$(RUN) $(BIN)/pytest -p mlcourse.quick_imports -n auto --dist loadgroup -q

test-notebooks: setup
	$(RUN) $(BIN)/pytest $(NBVAL) $(NOTEBOOKS)

test-browser: setup
	$(RUN) $(BIN)/pytest -m browser -q tests/browser

test-matrix: setup
	$(BIN)/python scripts/matrix.py $(ROWS)

test-guard: setup
	$(RUN) $(BIN)/python scripts/guard_trial.py

test-latest: setup
	$(BIN)/uv venv --quiet --clear --python $(PYTHON) build/latest
	$(BIN)/uv pip install --quiet --python build/latest --upgrade --compile-bytecode --editable ".[keras,dev]"
	OMP_NUM_THREADS=1 MLCOURSE_DEPRECATIONS=error build/latest/bin/pytest $(NBVAL) $(NOTEBOOKS)

notebooks: setup
	$(RUN) $(BIN)/python -m mlcourse.authoring.refresh $(NOTEBOOKS)

site: setup
	$(BIN)/python -m website.build build/site

demo: setup
	$(BIN)/python -m examples.demo build/demo
	$(BIN)/mlcourse grade a2 build/demo/generated-class.zip --out build/demo/results \
		--solutions solutions --gradebook build/demo/generated-gradebook.csv --cell-seconds 5

bench: setup
	$(RUN) $(BIN)/python -m benchmarks $(BENCH)

# `make lock UPGRADE=--upgrade` moves to the newest releases.
lock: setup
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 \
		--fork-strategy fewest --no-annotate --custom-compile-command "make lock" \
		--output-file requirements.lock $(UPGRADE)
