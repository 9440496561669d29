PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS ?= paint bandwidth tmux lead replay_lead latency ingest subscribers startup remote replay files signals faults kills fuzz soak world
READY := .venv/.ready

.PHONY: demo test lint bench docs pins

demo: $(READY)
	@$(BIN)/bardo demo

test: $(READY)
	$(BIN)/python -m pytest -q --numprocesses 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || missed="$$missed $$name"; done; \
	[ -z "$$missed" ] || { echo "missed:$$missed"; exit 1; }

# The generated parts of docs/: the JSON Schema and the pictures.
docs: $(READY)
	$(BIN)/bardo schema > docs/events.schema.json
	$(BIN)/python docs/make_pictures.py

# Moves every pin to its newest version.
pins:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e '.[dev]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Bardo needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt -e '.[dev]'
	@touch $@
