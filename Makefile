# Each target does its own set-up, into .venv/. docs/install.md has the recipe for Windows.

VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
PIP := -m pip --disable-pip-version-check install --quiet
CPU_TORCH_INDEX := https://download.pytorch.org/whl/cpu
XVFB := $(if $(filter Linux,$(shell uname -s)),xvfb-run --auto-servernum --server-args="-screen 0 1920x1080x24")
# The real SDK gives a second opinion on our .mkv files. Its bundle needs numpy 1, x86-64 Linux and Python < 3.13.
SDK_PYTHON ?= $(firstword $(foreach one,python3.12 python3.11,$(shell $(one) -c "" 2>/dev/null && echo $(one))))
SDK := $(and $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m)),$(SDK_PYTHON),.venv-sdk/.installed)

# Debian's names. Qt with sound and OpenGL, then Open3D.
RUN_PACKAGES := fonts-dejavu-core libpulse0 libva-drm2 libdbus-1-3 libegl1 libfontconfig1 libgl1 libgl1-mesa-dri libglib2.0-0 \
	libglx-mesa0 libx11-xcb1 libxcb-cursor0 libxcb-glx0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 \
	libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-xfixes0 libxcb-xkb1 \
	libxkbcommon-x11-0 libxrandr2 libwayland-cursor0 libwayland-egl1 \
	libgomp1 libidn2-0 libudev1 libusb-1.0-0 $(shell $(PYTHON) -c "import ensurepip" 2>/dev/null || echo python3-venv)
# A screen, then what builds the Kinect v1 binding and fakes its camera.
TEST_PACKAGES := xauth xvfb gcc libc6-dev libfreenect-bin libfreenect-dev pkg-config python3-dev
TEST_EXTRAS := dev$(shell command -v apt-get >/dev/null && echo ,kinect1)

.PHONY: run test lint bench run-packages test-packages
.NOTPARALLEL:

run: .venv/.installed
	$(BIN)/kinesic $(ARGS)

test: lint $(SDK)
	$(XVFB) $(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 & $(BIN)/mypy --platform linux; linux=$$?; wait $$! && exit $$linux
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(XVFB) $(BIN)/python -m tests.benchmarks $(ARGS)

run-packages:
	@.ci/install-packages $(RUN_PACKAGES)

test-packages:
	@.ci/install-packages $(TEST_PACKAGES)

# A new version of Python gets a new environment.
.venv/.python-$(VERSION):
	@$(PYTHON) -c "" || { echo "Kinesic needs Python $(VERSION). Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	@$(MAKE) --no-print-directory run-packages
	$(PYTHON) -m venv --clear .venv
	@touch $@

# On Linux, plain torch brings several GB of CUDA libraries: take it last unless there is an NVIDIA GPU.
.venv/.installed: pyproject.toml .venv/.python-$(VERSION)
	@echo "Installing into .venv/. The first time takes a few minutes."
	@[ "$$(uname -s)" != Linux ] || $(BIN)/python -m pip show --quiet torch 2>/dev/null || nvidia-smi -L >/dev/null 2>&1 \
		|| $(BIN)/python $(PIP) --retries 1 --index-url $(CPU_TORCH_INDEX) torch \
		|| echo "No CPU build of torch is within reach, so the larger default one is installed."
	$(BIN)/python $(PIP) --editable .
	@$(BIN)/python -m compileall -q app models recognizer resources sensors # as pip does for a wheel
	@touch $@

.venv/.installed-dev: .venv/.installed | test-packages
	$(BIN)/python $(PIP) --editable ".[$(TEST_EXTRAS)]"
	@touch $@

.venv-sdk/.installed: | .venv/.installed
	$(SDK_PYTHON) -m venv --clear --without-pip .venv-sdk
	PIP_PYTHON=.venv-sdk $(BIN)/python $(PIP) pyk4a-bundle==1.5.0 "numpy<2"
	@touch $@
