#!/usr/bin/env bash
# Installs a CUDA release from conda-forge into .toolkits/VERSION, where the tests look for it.
# It comes with a g++ for glibc 2.28, which makes manylinux_2_28 wheels possible without Docker.
set -euo pipefail
version=${1:?usage: ci/install-toolkit.sh VERSION [GCC_MAJOR]}
prefix=$(cd "$(dirname "$0")/.." && pwd)/.toolkits/$version
[ ! -e "$prefix/ready" ] || exit 0
if ! command -v micromamba >/dev/null; then
  echo "Installing CUDA $version takes micromamba, which is not on PATH." >&2
  exit 1
fi
platform=linux-$(uname -m | sed s/x86_64/64/)
rm -rf "$prefix"
micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "cuda-version=$version" \
  cuda-nvcc cuda-cudart-static "gxx_$platform=${2:-13}" "sysroot_$platform=2.28"
touch "$prefix/ready"
