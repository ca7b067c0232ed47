PYTHON ?= python3
BIN := .venv/bin
# A strict editable install lists the files, so it is made afresh: a stale one would hide new ones.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--config-settings editable_mode=strict --editable

.PHONY: demo test clean

demo: $(BIN)/python
	$(INSTALL) .
	$(BIN)/python examples/demo.py build

test: $(BIN)/python
	$(INSTALL) '.[dev,ml,cluster]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p cognir
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses auto

$(BIN)/python:
	$(PYTHON) -m venv .venv

clean:
	rm -rf .venv build dist *.egg-info .*_cache
