PYTHON ?= python3
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run setup lint test test-deployment

run: setup
	.venv/bin/snakemake --cores $(CORES)

setup: .venv/installed

.venv/installed: envs/requirements.txt pyproject.toml
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --requirement envs/requirements.txt
	.venv/bin/pip install --quiet --no-deps --editable .
	.venv/bin/python -m compileall -q workflow_scripts
	touch $@

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile rules
	.venv/bin/snakemake --lint

test: lint
	OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-deployment: setup
	.venv/bin/pytest -m deployment --numprocesses 2 tests/dependability
