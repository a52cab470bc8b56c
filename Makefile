# `make install` and `make test` need only Rust, git, make and bash.
# `make e2e` also needs Linux, npm, Node 18 or later, and Python 3.10 or later with venv. It takes go,
# deno and cargo-nextest from conda-forge if there is micromamba, or else from the PATH, or skips them.

CLIENT_VERSION := 2.1.358
CLIENT := target/client/$(CLIENT_VERSION)/claude
OLDEST_CLIENT_VERSION := 2.1.139
OLDEST_CLIENT := target/client/$(OLDEST_CLIENT_VERSION)/claude
COPILOT_VERSION := 1.0.102
COPILOT := target/copilot/$(COPILOT_VERSION)/copilot
PYTEST_VERSION := 9.2.0
PYTEST_DIR := target/pytest/$(PYTEST_VERSION)
PYTEST := $(PYTEST_DIR)/bin/pytest
JS_RUNNERS := jest@30.5.2 vitest@3.2.7 mocha@12.0.3 bun@1.5.0
CONDA_RUNNERS := go-nocgo=1.26.3 deno=2.8.0 cargo-nextest=0.9.132
# Named after the versions, so that a new one is installed afresh.
folder_for = target/runners/$(firstword $(shell echo '$(1)' | cksum))
JS_RUNNERS_DIR := $(call folder_for,$(JS_RUNNERS))
CONDA_RUNNERS_DIR := $(call folder_for,$(CONDA_RUNNERS))
RUNNERS_PATH := $(CURDIR)/$(PYTEST_DIR)/bin:$(CURDIR)/$(JS_RUNNERS_DIR)/node_modules/.bin:$(CURDIR)/$(CONDA_RUNNERS_DIR)/bin

.PHONY: build install check-install dist test lint e2e runners

build:
	cargo build --release --locked

install:
	cargo install --path . --locked $(INSTALL_FLAGS)

# Installs the last commit in three ways, outside the checkout. INSTALL_FLAGS=--debug makes it quicker.
check-install:
	tools/check-install $(INSTALL_FLAGS)

# Writes this machine's release archive and its checksum to dist/.
dist: build
	tools/dist

test:
	cargo test --locked

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --test e2e -- -D warnings

# Runs the real Claude Code and Copilot CLI against a scripted model, with no network, and gates with real
# test runners.
e2e: $(CLIENT) $(OLDEST_CLIENT) $(COPILOT) runners
	PATH="$(RUNNERS_PATH):$$PATH" \
		HOOKGATE_E2E_CLIENT="$(CURDIR)/$(CLIENT)" \
		HOOKGATE_E2E_OLDEST_CLIENT="$(CURDIR)/$(OLDEST_CLIENT)" \
		HOOKGATE_E2E_COPILOT="$(CURDIR)/$(COPILOT)" \
		cargo test --locked --test e2e

# Each executable comes in a package for this platform, so no install script has to run.
NPM_INSTALL = npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund

target/client/%/claude:
	$(NPM_INSTALL) @anthropic-ai/claude-code@$*
	cd $(@D) && ln -f node_modules/@anthropic-ai/claude-code-linux-*/claude claude

target/copilot/%/copilot:
	$(NPM_INSTALL) @github/copilot@$*
	cd $(@D) && ln -f node_modules/@github/copilot-linux-*/copilot copilot

runners: $(PYTEST) $(JS_RUNNERS_DIR)/installed $(if $(shell command -v micromamba),$(CONDA_RUNNERS_DIR)/installed)

# bun's own install script puts its executable in place.
$(JS_RUNNERS_DIR)/installed:
	npm install --prefix $(@D) --no-audit --no-fund $(JS_RUNNERS)
	touch $@

$(CONDA_RUNNERS_DIR)/installed:
	micromamba create --quiet --yes --prefix "$(CURDIR)/$(@D)" --channel conda-forge $(CONDA_RUNNERS)
	touch $@

$(PYTEST):
	python3 -m venv $(PYTEST_DIR)
	$(PYTEST_DIR)/bin/pip install --quiet --disable-pip-version-check pytest==$(PYTEST_VERSION)

# Times every command against an empty process. `make bench ONLY=lint` picks cases by name.
.PHONY: bench
bench: build
	cargo bench --locked --profile dev --bench speed -- $(ONLY)

FUZZ_SECONDS := 300
# With no program on the PATH, the shell analysis cannot ask git, so nothing at all is executed.
FUZZ = PATH=/dev/null fuzz/target/*/release/$(1) -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=5 \
	-artifact_prefix=fuzz/artifacts/ fuzz/corpus/$(1)

.PHONY: fuzz
fuzz:
	cp Cargo.lock fuzz/
	cargo fuzz build --sanitizer none --debug-assertions --codegen-units 16
	mkdir -p fuzz/artifacts fuzz/corpus/shell fuzz/corpus/formats
	jq -r .command testdata/commands*.jsonl | split -l 3 -a 3 - fuzz/corpus/shell/seed-
	$(call FUZZ,shell)
	$(call FUZZ,formats) testdata/seeds testdata/states testdata/payloads src/pipeline/builtin
