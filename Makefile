PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test lint bench validate faults promises docs

# Set up and open the viewer. ARGS go to the command, as in: make run ARGS="watch fishtank"
run: $(VENV)/installed
	$(BIN)/evolarium $(ARGS)

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: $(VENV)/installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install tsc -p .

bench: $(VENV)/installed-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/verify.py
	$(BIN)/python benchmarks/sweep.py
	$(BIN)/python benchmarks/wolf_sheep.py
	$(BIN)/python benchmarks/viewer.py

# The long statistical checks.
validate: $(VENV)/installed-dev
	$(BIN)/python validation/strangeworld.py
	$(BIN)/python validation/gravitoids.py
	$(BIN)/python validation/fishtank.py
	$(BIN)/python validation/evidence.py

faults: $(VENV)/installed-dev
	$(BIN)/python validation/faults.py

# Compare with the release, which is installed from git. ARGS choose cases, as in: make promises ARGS=fishtank
promises: $(VENV)/installed-dev
	$(BIN)/python validation/release/check.py $(ARGS)

# Rewrite the parameter tables in docs/worlds/, and the kit's signatures.
docs: $(VENV)/installed
	$(BIN)/python scripts/parameter_tables.py
	$(BIN)/python scripts/kit_reference.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Evolarium needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.13")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Evolarium in $(VENV). The first time takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	@touch $@ $(VENV)/installed

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@
