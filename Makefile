PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SETUP := pyproject.toml constraints.txt $(wildcard evalsite/locale/*/*/*.po)

.PHONY: demo test test-extras test-kills lint bench messages

demo: $(VENV)/.installed
	$(BIN)/evalsite demo $(ARGS)

test: $(VENV)/.installed-dev $(VENV)/.browser
	$(BIN)/pytest $(ARGS)

test-extras: $(VENV)/.installed-extras
	$(BIN)/pytest -m extras $(ARGS)

test-kills: $(VENV)/.installed-dev
	$(BIN)/pytest -m soak -s $(ARGS)

lint: export EVALSITE_DATA_DIR := $(VENV)/lint-data
lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/evalsite makemigrations --check --dry-run

bench: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

messages: export EVALSITE_DATA_DIR := $(VENV)/lint-data
messages: $(VENV)/.installed
	$(BIN)/evalsite makemessages --all --no-obsolete --no-wrap --add-location=file \
		--ignore tests --ignore docs --ignore '*.txt'

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: $(SETUP) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-dev: $(SETUP) | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/.installed

$(VENV)/.installed-extras: $(VENV)/.installed-dev
	$(INSTALL) --editable '.[korean,local]' bert-score gguf
	touch $@

# The tests use the system's Chromium if there is one, and otherwise Playwright's.
$(VENV)/.browser: | $(VENV)/.installed-dev
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	touch $@
