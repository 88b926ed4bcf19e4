PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
PARALLEL := -n auto --maxprocesses 8 --dist loadgroup
PYTEST := $(BIN)/python -m pytest $(PARALLEL)
# A run of its own, because its cukernels is another build than the installed one.
PYTEST_EMULATED := $(BIN)/python tests/kernels/emulated_gpu/run.py $(PARALLEL)

# STRICT=1 turns compiler warnings in cukernels into errors. The tests of installing repeat the
# flags, to reuse what `install` compiled.
ifdef STRICT
export STRICT_FLAGS := CXXFLAGS='-Wall -Wextra -Werror' NVCC_APPEND_FLAGS='-Werror all-warnings'
endif

.PHONY: demo test test-emulated test-gpu test-full lint install wheels clean

demo: install
	$(BIN)/python -m zipfile -l dist/cukernels-*.whl
	$(BIN)/python -m cukernels
	$(BIN)/python examples/search.py

test: install
	$(PYTEST)
	$(PYTEST_EMULATED)

test-emulated: install
	$(PYTEST_EMULATED) --full

test-gpu: install
	$(PYTEST) --require-gpu
	$(PYTEST_EMULATED)

test-full: install lint
	$(PYTEST) --full
	$(PYTEST_EMULATED) --full
	$(PYTEST_EMULATED) --check

lint: $(VENV)/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 builder/src python
	PYTHONPATH=python $(BIN)/lint-imports --no-cache
	find csrc cuda tests builder/src benchmarks/*.cu -regex '.*\.\(c\|cpp\|h\|cu\|cuh\|inl\)' \
	  -exec $(BIN)/clang-format --dry-run --Werror {} +

install: $(VENV)/ready
	rm -f dist/cukernels-*.whl
	$(STRICT_FLAGS) $(BIN)/python -m build --wheel --no-isolation -Cquiet=true
	$(PIP) install -q --force-reinstall --no-deps dist/cukernels-*.whl

# An environment of its own, so that PYTHON decides which Python the wheel is for.
wheels:
	rm -rf wheelhouse
	ci/install-toolkit.sh 12.9
	$(PYTHON) -m venv --clear build/release
	build/release/bin/pip install -q --disable-pip-version-check 'pip>=25.1'
	build/release/bin/pip install -q --group wheels twine -e builder
	build/release/bin/python ci/wheels.py .toolkits/12.9

$(VENV)/ready: pyproject.toml builder/pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(PIP) install -q 'pip>=25.1'
	$(PIP) install -q --group dev -e builder
	$(BIN)/python ci/ensure_toolkit.py
	touch $@

clean:
	rm -rf build builder/build dist wheelhouse $(VENV)
