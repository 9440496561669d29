PYTHON ?= python3
BIN := .venv/bin
# The demo needs only Bardo itself. Tests and the other targets need the extra `dev` too.
INSTALLED := .venv/.installed
READY := .venv/.ready

.PHONY: demo test test-oldest test-frameworks test-agents lint bench docs pins

demo: $(INSTALLED)
	@$(BIN)/bardo demo

# Many tests wait on a process or a socket, so four workers keep two cores busy.
test: $(READY)
	$(BIN)/python -m pytest -q --numprocesses 4 --dist worksteal

# The oldest versions that pyproject.toml allows, in an environment of their own.
test-oldest: $(READY)
	rm -rf .venv-oldest
	$(PYTHON) -m venv .venv-oldest
	$(BIN)/python .ci/oldest.py > .venv-oldest/constraints.txt
	.venv-oldest/bin/pip install --quiet --constraint .venv-oldest/constraints.txt -e '.[dev]'
	.venv-oldest/bin/python -m pytest -q --numprocesses 4 --dist worksteal

# Real agents against a scripted model. Their frameworks get an environment of their own.
test-frameworks: $(READY)
	$(PYTHON) -m venv .venv-frameworks
	.venv-frameworks/bin/pip install --quiet --upgrade -r tests/frameworks/requirements.txt
	BARDO_FRAMEWORKS_PYTHON=$(CURDIR)/.venv-frameworks/bin/python \
		$(BIN)/python -m pytest -q --numprocesses 2 tests/frameworks

# The real Codex CLI and Gemini CLI against a scripted model, with no network but loopback.
test-agents: $(READY)
	npm install --prefix .agents --no-audit --no-fund --no-package-lock --silent \
		@openai/codex@0.177.4 @google/gemini-cli@0.72.0 ccusage@20.0.24
	BARDO_AGENT_CLIENTS=$(CURDIR)/.agents/node_modules/.bin unshare --map-root-user --net \
		sh -c 'ip link set lo up && $(BIN)/python -m pytest -q --numprocesses 2 tests/agents'

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks $(BENCHMARKS)

# The generated parts of docs/: the commands, the JSON Schema and the pictures.
docs: $(READY)
	$(BIN)/python -m docs.make_commands
	$(BIN)/bardo schema > docs/events.schema.json
	$(BIN)/python -m docs.make_pictures
	$(BIN)/python -m docs.make_gallery

# Moves every pin to its newest version.
pins:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e '.[dev]'
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Bardo needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt -e .
	@touch $@

$(READY): $(INSTALLED)
	$(BIN)/pip install --quiet --constraint constraints.txt -e '.[dev]'
	@touch $@
