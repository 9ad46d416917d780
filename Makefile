PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: run test test-slow bench lint lock

run: .venv/installed
	$(BIN)/ranflow demo --if-empty
	$(BIN)/dvc repro
	@echo "The report is $(CURDIR)/reports/index.html"

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: .venv/installed
	$(BIN)/pytest -m slow -n auto --maxprocesses 4

bench: .venv/installed
	$(BIN)/python -m benchmarks $(ONLY)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Keeps the versions that are locked and still fit.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@echo "Installing the locked packages, which takes a few minutes the first time"
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
