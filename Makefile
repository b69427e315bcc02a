# Each target creates the environment that it needs. Only Python 3.14+ and Rust must be installed.
PYTHON ?= python3
BIN := .venv/bin
export VIRTUAL_ENV := $(CURDIR)/.venv

.PHONY: demo build test test-oldest wheel test-installs bench-env

demo: build
	$(BIN)/sprocket-ts evaluate

build: .venv/build.stamp
	$(BIN)/maturin develop --release --quiet

test: .venv/test.stamp build
	cargo fmt --check
	PYO3_PYTHON=$(CURDIR)/$(BIN)/python cargo clippy --release --locked --all-features --all-targets -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --release --no-deps
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml sprocket_ts._core
	cargo test --release --config 'profile.release.package.sprocket-ts.overflow-checks=true'
	$(BIN)/pytest -q

test-oldest: build
	$(PYTHON) -m venv .venv-oldest
	$(BIN)/pip --python .venv-oldest/bin/python install --quiet --group oldest
	VIRTUAL_ENV=$(CURDIR)/.venv-oldest $(BIN)/maturin develop --release --quiet
	.venv-oldest/bin/pytest -q

# On Linux, Zig links against glibc 2.17, so that the wheel runs on any distribution since 2014.
wheel: .venv/wheel.stamp
	rm -rf dist
	PATH="$(CURDIR)/$(BIN):$$PATH" maturin build --release --locked --out dist --target-dir target/wheel \
		$(if $(filter Linux,$(shell uname)),--zig --compatibility manylinux2014)
	$(BIN)/maturin sdist --out dist

test-installs: wheel
	PYTHON=$(PYTHON) tests/installs.sh

bench-env: .venv/bench.stamp build

.venv/%.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --group $*
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade 'pip>=25.1'
