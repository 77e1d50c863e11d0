PYTHON ?= python3
BIN := .venv/bin
ENGINE := $(shell find engine_ext -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
# Otherwise each process that imports NumPy keeps the other cores busy for a tenth of a second.
quick test test-slow test-checked: export OPENBLAS_THREAD_TIMEOUT := 4
ARGS ?= experiment=showcase
# These tests run on the checked build. `make test-slow` runs them on the ordinary one too.
CHECKED := tests/engine tests/formats/test_ring.py tests/formats/test_events.py tests/games/test_mixed_games.py tests/bots/test_batches.py tests/training/test_features.py tests/training/test_vector_env.py tests/solve/test_abstract_bot.py tests/solve/test_solver_bot.py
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

quick: .venv/.tools lint
	$(BIN)/pytest -q -n 2 $(QUICK)

# Many tests wait for other processes, so there are more of them at once than cores.
# pip and the linters use one core each, so a build runs beside each. The builds share their C files.
test: .venv/.build-tools
	$(MAKE) -j 2 --no-print-directory .venv/.packages build-checked
	$(MAKE) -j 2 --no-print-directory lint .venv/.installed
	$(CHECKED_PYTEST)
	$(BIN)/pytest -n 3 $(addprefix --ignore=,$(CHECKED))

test-slow: .venv/.tools
	$(BIN)/pip install -q -r requirements-slow.txt
	$(BIN)/pytest -q -n 2 $(CHECKED)
	$(BIN)/pytest -n 2 -m slow

# On a build that stops at any index out of bounds or overflow.
test-checked: .venv/.tools
	$(MAKE) --no-print-directory build-checked
	$(CHECKED_PYTEST)

build-checked: .venv/.build-tools
	ENGINE_CHECKED=1 $(BIN)/python setup.py -q build --build-lib build/checked --build-temp build/checked-temp
	$(BIN)/python -m compileall -q build/checked

lint: .venv/.packages
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@echo cython-lint
	@PATH="$(BIN):$$PATH" cython-lint $(filter-out %.h,$(ENGINE))
	$(BIN)/mypy

bench: .venv/.tools
	$(BIN)/pip install -q open_spiel
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/shared_deals.py
	$(BIN)/python benchmarks/saved_moves.py
	$(BIN)/python benchmarks/games.py
	$(BIN)/python benchmarks/user_bots.py
	$(BIN)/python benchmarks/round_trips.py
	$(BIN)/python benchmarks/compiled.py
	$(BIN)/python benchmarks/programs.py
	$(BIN)/python benchmarks/policies.py
	$(BIN)/python benchmarks/waiting_bots.py
	$(BIN)/python benchmarks/formats.py
	$(BIN)/python benchmarks/luck.py
	$(BIN)/python benchmarks/leaks.py
	$(BIN)/python benchmarks/solver.py
	$(BIN)/python benchmarks/loop.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/league.py
	$(BIN)/python benchmarks/single_hands.py
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/exact_cfr.py
	$(BIN)/python benchmarks/exploit.py
	$(BIN)/python benchmarks/dispatch_cost.py
	$(BIN)/python benchmarks/dispatch_simulation.py
	$(BIN)/python benchmarks/dispatch_on_ray.py
	$(BIN)/python benchmarks/recording.py
	$(BIN)/python benchmarks/recording_simulation.py

clean:
	rm -rf .venv build dist *.egg-info
	find engine_ext -name '*.so' -delete

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Prints the list that pyproject.toml has in that table, under that key.
listed = $(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["$(1)"]["$(2)"], sep="\n")'

.venv/.build-tools: pyproject.toml | $(BIN)/pip
	$(call listed,build-system,requires) > $@.txt
	$(BIN)/pip install -q -r $@.txt
	@touch $@

# All that the package and its tests need, without compiling anything.
.venv/.packages: requirements-dev.txt .venv/.build-tools
	$(call listed,project,dependencies) > $@.txt
	$(BIN)/pip install -q -r $@.txt -r requirements-dev.txt
	@touch $@

# The tests start many processes, which would each compile the package if bytecode is not written.
.venv/.installed: setup.py $(ENGINE) .venv/.build-tools
	@echo "Installing into .venv and compiling the engine. This takes a few minutes."
	$(BIN)/pip install -q --no-build-isolation -e .
	$(BIN)/python -m compileall -q tournament engine_ext
	@touch $@

.venv/.tools: setup.py $(ENGINE) .venv/.packages
	$(MAKE) --no-print-directory .venv/.installed
	@touch $@
