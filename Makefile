PYTHON ?= python3
BIN := .venv/bin
ENGINE := $(shell find engine_ext -name '*.pyx' -o -name '*.pxd')
ARGS ?= experiment=showcase
# These tests run on the checked build. `make test-slow` runs them on the ordinary one too.
CHECKED := tests/engine tests/formats/test_ring.py tests/formats/test_events.py tests/games/test_mixed_games.py tests/bots/test_batches.py
CHECKED_PYTEST = ENGINE_CHECKED=1 PYTHONPATH=build/checked $(BIN)/pytest -q -n 2 $(CHECKED)

# The cheaper test files of each part, for `make quick`. Together they take two minutes of one core.
QUICK := $(addprefix tests/, \
	test_imports.py test_style.py test_docs.py::test_links_lead_somewhere \
	engine/test_betting.py engine/test_pots.py engine/test_stud.py engine/test_draw.py \
	engine/test_baseball.py engine/test_rollover_and_craps.py engine/test_chinese.py \
	games/test_closing_events.py phh/test_replay.py config/test_config.py bots/test_kinds.py \
	stats/test_standings.py formats/test_round_robin.py formats/test_new_format.py \
	store/test_stored_runs.py execute/test_dispatcher.py training/test_training.py \
	report/test_reports.py cli/test_first_steps.py) \
	'tests/test_docs.py::test_the_examples_run[tutorial.md]'

.PHONY: run quick test test-slow test-checked build-checked lint bench clean

run: .venv/.installed
	@$(BIN)/tournament run $(ARGS)

quick: lint
	$(BIN)/pytest -q -n 2 $(QUICK)

# The checked build compiles while the linters run.
test: .venv/.tools
	$(MAKE) -j 2 --no-print-directory lint build-checked
	$(CHECKED_PYTEST)
	$(BIN)/pytest -n 2 $(addprefix --ignore=,$(CHECKED))

test-slow: .venv/.tools
	$(BIN)/pytest -q -n 2 $(CHECKED)
	$(BIN)/pytest -n 2 -m slow

# On a build that stops at any index out of bounds or overflow.
test-checked: build-checked
	$(CHECKED_PYTEST)

build-checked: .venv/.tools
	ENGINE_CHECKED=1 $(BIN)/python setup.py -q build --build-lib build/checked --build-temp build/checked-temp

lint: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@echo cython-lint
	@PATH="$(BIN):$$PATH" cython-lint $(ENGINE)
	$(BIN)/mypy

bench: .venv/.tools
	$(BIN)/pip install -q open_spiel
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/saved_moves.py
	$(BIN)/python benchmarks/games.py
	$(BIN)/python benchmarks/user_bots.py
	$(BIN)/python benchmarks/formats.py
	$(BIN)/python benchmarks/luck.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/dispatch_cost.py

clean:
	rm -rf .venv build dist *.egg-info
	find engine_ext -name '*.so' -delete

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# The tests start many processes, which would each compile the package if bytecode is not written.
.venv/.installed: pyproject.toml setup.py $(ENGINE) | $(BIN)/pip
	@echo "Installing into .venv and compiling the engine. This takes a minute or two."
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q tournament engine_ext
	@touch $@

# The tools come first. C files that are older than Cython's headers would be generated twice.
.venv/.tools: requirements-dev.txt pyproject.toml setup.py $(ENGINE) | $(BIN)/pip
	$(BIN)/pip install -q -r requirements-dev.txt
	$(MAKE) --no-print-directory .venv/.installed
	@touch $@
