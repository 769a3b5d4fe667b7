# The targets that a student needs. The handout ships this file as its Makefile.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

.PHONY: lab setup

lab: setup
	$(BIN)/mlcourse start work

setup: $(READY)

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mlcourse needs Python 3.11 or newer, but $(PYTHON) is %d.%d. Install a newer one, then name it: make $(MAKECMDGOALS) PYTHON=python3.12" % sys.version_info[:2])'
	test -x $(BIN)/uv || { $(PYTHON) -m venv $(VENV) && $(BIN)/python -m pip install --quiet --constraint requirements.lock uv; }
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.lock --editable .
	$(BIN)/python -m compileall -q helpers mlcourse
	touch $@
