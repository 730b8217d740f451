PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
START := EVOLARIUM_VENV="$(VENV)" $(PYTHON) start.py

.PHONY: run test quick site lint bench validate faults walks promises minimums platforms docs

# Set up and open the viewer. ARGS go to the command, as in: make run ARGS="watch fishtank"
run:
	@$(START) $(ARGS)

test:
	@$(START) --test $(ARGS)

quick:
	@$(START) --test -q tests/engine tests/arenas tests/genetics tests/storage tests/test_determinism.py::test_the_digest_is_pinned_to_the_rules_version

# The laboratory with every world, and the lessons, as a folder for any static host. ARGS name another than site/.
site:
	@$(START) --site $(ARGS)

lint: $(VENV)/installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install tsc -p .

# Runs every script named, even after one has missed a target, and then fails if any did.
each = status=0; for name in $(2); do echo "== $$name"; $(BIN)/python -u $(1)/$$name.py || status=1; done; exit $$status

bench: $(VENV)/installed-dev
	$(BIN)/python -m pip install --quiet --constraint constraints.txt mpe2==1.2.0
	@$(call each,benchmarks,speed descent sweep peers wolf_sheep envs viewer published library classroom)

# The long statistical checks.
validate: $(VENV)/installed-dev
	@$(call each,validation,calibration intervals comparisons descent evidence known_answers originals origins origins_sexual strangeworld gravitoids fishtank pond lesson lesson_alleles published)

faults: $(VENV)/installed-dev
	$(BIN)/python validation/faults.py
	EVOLARIUM_RANDOM_RUNS=200 $(BIN)/pytest -q tests/runs/test_rerun.py

# Hold the code to the releases, which are installed from git. ARGS choose cases, as in: make promises ARGS=stored
promises: $(VENV)/installed-dev
	$(BIN)/python validation/release/check.py $(ARGS)

# Walk through a published page with the viewer's own browser tests, from the disk and from a plain server.
walks: $(VENV)/installed-dev
	$(BIN)/pytest -q tests/viewer --published=file $(ARGS)
	$(BIN)/pytest -q tests/viewer --published=folder $(ARGS)

# Install the lowest version of every library that pyproject.toml allows, and use each. It needs Python 3.11.
minimums:
	$(PYTHON) scripts/try_minimum_versions.py

# Emulated ARM, and Windows under Wine. ARGS choose one, as in: make platforms ARGS=windows
platforms: $(VENV)/installed-dev
	$(BIN)/python validation/platforms/check.py $(ARGS)

# Rewrite the parameter tables in docs/worlds/, the tables of columns, and the kit's signatures.
docs: $(VENV)/installed
	$(BIN)/python scripts/parameter_tables.py
	$(BIN)/python scripts/column_tables.py
	$(BIN)/python scripts/kit_reference.py

$(VENV)/installed: pyproject.toml constraints.txt
	@$(START) --install

$(VENV)/installed-dev: pyproject.toml constraints.txt
	@$(START) --install dev

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@
