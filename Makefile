# Every target sets up .venv first, so a fresh clone needs only Python 3.11+, git and make.

PYTHON ?= python3
REPO ?= .
BIN := .venv/bin
STAMP := .venv/.installed
BUNDLE := interfaces/web/_static/index.html
# With its folders, so that removing a file also counts as a change.
APP := $(shell find dashboard -name node_modules -prune -o -name __pycache__ -prune -o -path 'dashboard/*' -print)

# The path travels in the environment, so that spaces, quotes and dollar signs in it stay text.
# Some shells leave the `~` of REPO=~/project for us to expand.
unexport REPO
export INSIGHT_MAKE_REPO := $(if $(filter ~/%,$(firstword $(value REPO))),$(HOME)$(subst ^~,,^$(value REPO)),$(value REPO))

.PHONY: run test lint dashboard docs

# Build the knowledge graph of REPO, by default this repository.
run: $(BUNDLE)
	$(BIN)/insight build "$$INSIGHT_MAKE_REPO"
	@$(BIN)/python -c 'import os, shlex; print("\nTo open the dashboard:", shlex.join(["$(BIN)/insight", "view", "--root", os.environ["INSIGHT_MAKE_REPO"]]))'

# Tests start hundreds of commands. Where Python may not save bytecode, each would compile the source.
test: $(BUNDLE)
	$(BIN)/python -m compileall -q -x '^\./(\.|tests|benchmarks|docs|dashboard|build/)' .
	$(BIN)/pytest -n 2

lint: $(STAMP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports
	$(BIN)/insight check
	$(BIN)/python dashboard/build_backend.py check

docs: $(STAMP)
	$(BIN)/python docs/make_cli_reference.py
	$(BIN)/python docs/make_frameworks_table.py
	$(BIN)/python docs/make_languages_table.py

dashboard: $(BUNDLE)

# Installing makes the bundle too, so the recipe asks again whether it is out of date.
$(BUNDLE): $(APP) | $(STAMP)
	@[ -f $@ ] && [ -z "$$(find $(APP) -prune -newer $@)" ] || $(BIN)/python dashboard/build_backend.py bundle

$(STAMP): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Insight needs Python 3.11 or newer, and $(PYTHON) is older or missing." >&2; \
		echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
		exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@
