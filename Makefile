# Each target installs what it needs into $(VENV). PYTHON must be 3.11 or newer.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
LLM_NOTEBOOKS := notebooks/07_language_models.ipynb notebooks/10_counts_to_attention.ipynb
NBVAL := --nbval --nbval-current-env
# A process for each core, each with one BLAS thread. A notebook's cells stay together.
SIDE_BY_SIDE := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadscope

.PHONY: lab test lint-js test-browser test-llm notebooks benchmark-tools browsers llama

lab: $(VENV)/.has-base
	$(BIN)/sbc-lab lab . -- $(JUPYTER_ARGS)

test: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(SIDE_BY_SIDE) $(NBVAL) notebooks tests

# Only this target needs Node.js. `make lint-js BIOME_ARGS=--write` also formats.
lint-js:
	@sh tools/need_node.sh
	npx --yes @biomejs/biome@2.6.9 check --error-on-warnings $(BIOME_ARGS)

test-browser: $(VENV)/.has-dev $(VENV)/.has-test-browser browsers
	$(BIN)/pytest -m browser

test-llm: $(VENV)/.has-dev $(VENV)/.has-test-llm $(VENV)/.has-test-browser browsers llama
	PATH="$(abspath $(VENV))/llama.cpp/bin:$$PATH" $(BIN)/pytest -m llm
	$(BIN)/pytest $(NBVAL) $(LLM_NOTEBOOKS)

# Run the notebooks again and save their outputs, after a change that alters them.
NOTEBOOKS ?= $(filter-out $(LLM_NOTEBOOKS),$(wildcard notebooks/*.ipynb))
notebooks: $(VENV)/.has-dev
	$(BIN)/python tools/refresh_notebooks.py $(NOTEBOOKS)

benchmark-tools: $(VENV)/.has-benchmarks

browsers:
	@sh tools/need_browsers.sh

llama:
	@sh tools/need_llama.sh $(VENV)/llama.cpp

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sbc-lab needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	@touch $@
