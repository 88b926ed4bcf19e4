#!/usr/bin/env bash
# Installs a CUDA release from conda-forge into .toolkits/VERSION, where the tests look for it.
# It comes with a g++ for glibc 2.28, which makes manylinux_2_28 wheels possible without Docker.
set -euo pipefail
version=${1:?usage: ci/install-toolkit.sh VERSION [GCC_MAJOR [FOLDER]]}
prefix=$(realpath -m "${3:-$(dirname "$0")/../.toolkits}/$version")
mkdir -p "$(dirname "$prefix")"
exec 9<"$(dirname "$prefix")"
flock 9 # Parallel tests ask for the same toolkit.
[ ! -e "$prefix/ready" ] || exit 0
if ! command -v micromamba >/dev/null; then
  echo "Installing CUDA $version requires micromamba, which is not on PATH." >&2
  exit 1
fi
platform=linux-$(uname -m | sed s/x86_64/64/)
extras=()
[ "$version" != 12.9 ] || extras=(cuda-nvtx-dev) # Releases use it, and have NVTX ranges.
rm -rf "$prefix"
# With -q, micromamba would not say why it failed.
if ! log=$(micromamba create -y -p "$prefix" --override-channels -c conda-forge \
  "cuda-version=$version" cuda-nvcc cuda-cudart-static "${extras[@]}" \
  "gxx_$platform=${2:-13}" "sysroot_$platform=2.28" 2>&1); then
  echo "$log" >&2
  exit 1
fi
touch "$prefix/ready"
