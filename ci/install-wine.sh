#!/usr/bin/env bash
# Installs what the tests of Windows run, under .toolkits/windows: a wine prefix, a Windows Python
# with the tests' packages, and NVIDIA's Windows toolkit. tests/support/wine.py uses them.
set -euo pipefail
root=$(realpath -m "$(dirname "$0")/../.toolkits/windows")
pip=("${PYTHON:-python3}" -m pip -q --disable-pip-version-check)
for_windows=(--platform win_amd64 --python-version 3.11 --only-binary :all:)
# pip evaluates markers for Linux, so colorama is named.
packages=(pip build colorama delvewheel ninja numpy packaging pefile pybind11 pycxxfilt pytest
  rdflib scipy setuptools)
toolkit=('nvidia-cuda-'{nvcc,crt,runtime,cccl}'==13.0.*' 'nvidia-nvvm==13.0.*' nvidia-cuda-cuobjdump)

mkdir -p "$root"
exec 9<"$root"
flock 9 # Parallel tests ask at once.
if ! command -v wine >/dev/null; then
  apt-get -qq update
  DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends wine wine64
fi
# Not `ready`, which marks a toolkit for Linux.
wanted="${packages[*]} ${toolkit[*]}"
[ "$(cat "$root/contents" 2>/dev/null)" != "$wanted" ] || exit 0
if ! command -v micromamba >/dev/null; then
  echo "Installing Python for Windows requires micromamba, which is not on PATH." >&2
  exit 1
fi
rm -rf "$root"/{contents,python,wheels,cuda}

# With -q, micromamba would not say why it failed.
if ! log=$(CONDA_OVERRIDE_WIN=10 micromamba create -y -p "$root/python" --platform win-64 \
  --override-channels -c conda-forge python=3.11 2>&1); then
  echo "$log" >&2
  exit 1
fi
# micromamba puts pip where Linux has it, and `lib` would hide `Lib`.
rm -rf "$root"/python/{lib,bin}
"${pip[@]}" download "${for_windows[@]}" -d "$root/wheels" "${packages[@]}"
"${pip[@]}" install "${for_windows[@]}" --no-deps --target "$root/cuda" "${toolkit[@]}"

export WINEPREFIX=$root/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
# wine's services outlive the command, and must hold neither the lock nor the caller's pipes.
wine wineboot --init </dev/null &>/dev/null 9<&-
wine winecfg -v win10 </dev/null &>/dev/null 9<&-
# Python under wine starts only if its standard streams are pipes.
cd "$root/wheels"
: | wine ../python/python.exe -m ensurepip 2>&1 9<&- | cat >/dev/null
: | wine ../python/python.exe -m pip install -q --no-index --find-links . --upgrade --no-compile \
  --no-warn-script-location "${packages[@]}" 2>&1 9<&- | cat
echo "$wanted" >"$root/contents"
