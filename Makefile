PYTHON ?= python3
BIN := .venv/bin

# Without bytecode, each of the hundreds of commands that the tests start would compile capd again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-quick test-all lint docs bench apps soak

demo: .venv/.capd
	@.ci/install-programs demo $(BIN)/python
	$(BIN)/capd demo

test: CHOICE = -m "not slow"
test test-all: .venv/.dev
	@.ci/install-programs test $(BIN)/python
	$(BIN)/pytest -q -n 4 --dist worksteal $(CHOICE)

test-quick: .venv/.dev
	$(BIN)/pytest -q -n 2 --dist worksteal -m "not needs_programs"

lint: .venv/.dev .ci/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	.ci/node_modules/.bin/eslint -c .ci/eslint.config.js capd/page/inpage capd/diffs/report
	.ci/node_modules/.bin/tsc -p .ci

docs: .venv/.capd
	$(BIN)/python -m capd.wire.manual > docs/operations.md
	$(BIN)/python -m capd.client.stub > capd/client/typed.pyi

soak: .venv/.dev
	@.ci/install-programs test $(BIN)/python
	$(BIN)/python -m bench.soak $(SOAK)
	$(BIN)/python -m bench.long_session

bench apps: .venv/.dev
	@.ci/install-programs bench $(BIN)/python
	$(BIN)/pip install -q -r bench/requirements.txt
	$(BIN)/python -m $(if $(filter apps,$@),bench.apps,bench)

.ci/node_modules: .ci/package-lock.json
	@.ci/install-programs lint $(PYTHON)
	cd .ci && npm ci --silent --ignore-scripts
	@touch $@

$(BIN)/pip:
	@.ci/install-programs venv $(PYTHON)
	$(PYTHON) -m venv .venv

.venv/.capd: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	@touch $@

# uv takes a quarter of pip's time over so many packages, but does not know a mirror that pip is set to use.
.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q uv
	$(BIN)/uv pip install -q --python $(BIN)/python -e '.[dev]' || $(BIN)/pip install -q -e '.[dev]'
	@touch $@
