PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint dev

run: .venv/run.stamp
	$(BIN)/python app.py

test: dev .venv/browser.stamp
	$(BIN)/python -m pytest

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

dev: .venv/dev.stamp

.venv/run.stamp: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m pip install --no-deps -e .
	touch $@

.venv/dev.stamp: .venv/run.stamp requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@

# The tests drive a chromium on PATH. Without one, root on Debian installs it; others get Playwright's.
.venv/browser.stamp: .venv/dev.stamp
	if command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; then \
		apt-get update && apt-get install -y chromium; \
	else $(BIN)/playwright install chromium; fi
	touch $@
