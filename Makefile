PYTHON ?= python3
BIN := .venv/bin
BROWSER_CODE := 'site_templates/**/*.{html,js,ts}' 'site_templates/assets/**/*.css'

.PHONY: demo test test-all lint format bench reference pictures lock

demo: .venv/.demo
	$(BIN)/terra demo

test: .venv/.test
	@$(BIN)/python -m scripts.browser
	@$(BIN)/python -m compileall -q terra_site
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

test-all: .venv/.test
	@$(BIN)/python -m scripts.browser
	$(BIN)/pytest -n 2 $(ARGS)

lint: .venv/.test node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/tsc -p site_templates
	node_modules/.bin/oxlint --deny-warnings --allow no-unused-vars site_templates
	node_modules/.bin/prettier --check $(BROWSER_CODE)
	@# Prettier cannot break a long Jinja expression.
	! grep -rnE '.{121}' --include='*.html' site_templates

format: .venv/.test node_modules
	$(BIN)/ruff format .
	node_modules/.bin/prettier --log-level warn --write $(BROWSER_CODE)

bench: .venv/.test
	@$(BIN)/python -m scripts.browser
	$(BIN)/python -m benchmarks $(ARGS)

reference: .venv/.test
	$(BIN)/python -m scripts.reference

pictures: .venv/.test
	$(BIN)/python -m scripts.walkthroughs

lock: $(BIN)/uv
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml -o requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Terra needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q uv

# uv is much quicker, but does not read pip's settings, which a mirror may need.
install = $(BIN)/uv pip install -q $(2) --python $(BIN)/python -c requirements.lock -e '$(1)' \
	|| $(BIN)/pip install -q -c requirements.lock -e '$(1)'

.venv/.demo: pyproject.toml requirements.lock | $(BIN)/uv
	$(call install,.)
	@touch $@

.venv/.test: pyproject.toml requirements.lock | $(BIN)/uv
	$(call install,.[dev$(comma)cluster$(comma)meaning$(comma)zensical],--compile-bytecode)
	@touch $@

comma := ,

node_modules: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@
