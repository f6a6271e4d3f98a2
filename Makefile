PYTHON ?= python3
PROJECT ?= my-project
BIN := .venv/bin
INSTALLED := .venv/.installed

# Which tests `make test` runs, as a pytest marker expression. Empty runs them all.
MARKERS ?= not slow
WORKERS ?= 2
# tests/conftest.py puts the longest files first, and xdist must keep that order.
PYTEST := $(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder --durations 25

# Otherwise each of the hundreds of processes that the tests start compiles our code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: findings run test test-slow test-wheel pytest lint install bench bench-ingest bench-reading-list bench-record bench-audit bench-review bench-nights chaos

run: $(INSTALLED)
	@test -f "$(PROJECT)/remeasure.toml" || $(BIN)/remeasure init "$(PROJECT)" >/dev/null
	@$(BIN)/remeasure -C "$(PROJECT)" nightly

# In parallel, because mypy's first run keeps one core busy for a minute.
test: $(INSTALLED)
	@$(MAKE) --no-print-directory -j 2 lint pytest

pytest: $(INSTALLED)
	$(PYTEST) -m "$(MARKERS)"

# The tests that `make test` leaves out: whole nights, real signals, and the data in ../shared.
test-slow: $(INSTALLED)
	$(PYTEST) -m slow

# Checks the contents of the sdist and the wheel, and runs a night from a new environment.
test-wheel: $(INSTALLED)
	$(BIN)/python .ci/check_wheel.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

install: $(INSTALLED)

# FROM names projects whose results first replace those in findings/runs.csv.
findings: $(INSTALLED)
	$(BIN)/python -m findings $(FROM)

bench-ingest: $(INSTALLED)
	$(BIN)/python -m benchmarks.ingestion $(if $(PAPERS),--papers "$(PAPERS)")

bench-reading-list: $(INSTALLED)
	$(BIN)/python -m benchmarks.reading_list "$(PAPERS)"
	$(BIN)/python -m benchmarks.standalone_audit "$(PAPERS)"

bench-record: $(INSTALLED)
	$(BIN)/python -m benchmarks.record "$(PAPERS)"

bench-audit: $(INSTALLED)
	$(BIN)/python -m benchmarks.verdicts
	$(BIN)/python -m benchmarks.planted
	$(BIN)/python -m benchmarks.audit

bench-nights: $(INSTALLED)
	$(BIN)/python -m benchmarks.nights.idle
	$(BIN)/python -m benchmarks.nights.overhead
	$(BIN)/python -m benchmarks.nights.scale
	$(BIN)/python -m benchmarks.prefect_requests

# Kills 200 nights and fills the disk under 10 more.
chaos: $(INSTALLED)
	$(BIN)/python -m benchmarks.chaos $(if $(SEED),--seed "$(SEED)")

bench-review: $(INSTALLED)
	$(BIN)/python -m benchmarks.review

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.engine $(if $(PEER),--peer "$(PEER)")

# pip installs torch so that its settings choose the build; uv installs the rest in seconds.
# pip would compile on one core, so compileall does it on all. Some packages ship files that are
# not valid Python, so its status is ignored.
$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt uv torch
	$(BIN)/uv pip install --quiet --python $(BIN)/python \
		--constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -qq -j 0 -x '/tests/|/transformers/models/|/lm_eval/tasks/|/nltk/' .venv/lib \
		remeasure flows tasks quality warehouse models || true
	@touch $@
