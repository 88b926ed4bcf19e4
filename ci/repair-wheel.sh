#!/usr/bin/env bash
# Repairs a Linux wheel, and puts it in FOLDER only if it holds device code for all of ARCHS.
# It requires auditwheel on PATH, and cuwheel in `python`.
set -euo pipefail
usage='usage: ci/repair-wheel.sh WHEEL FOLDER ARCHS [AUDITWHEEL_OPTION...]'
wheel=${1:?$usage} folder=${2:?$usage} archs=${3:?$usage}

# The driver's libraries must match the user's kernel module. The rest, which cuda-libraries
# links, come from NVIDIA's own wheels, and several are over PyPI's limit.
theirs=(lib{cuda,nvidia-ml}.so'*'
  lib{cublas,cudnn,cufft,cufile,cupti,curand,cusolver,cusparse}'*'
  lib{nccl,npp,nvfatbin,nvJitLink,nvjpeg,nvrtc,nvshmem}'*')

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
auditwheel repair --plat "${AUDITWHEEL_PLAT:-manylinux_2_28_$(uname -m)}" --only-plat \
  "${theirs[@]/#/--exclude=}" "${@:4}" --wheel-dir "$work" "$wheel"
python -m cuwheel inspect "$work"/*.whl --require "$archs"
mkdir -p "$folder"
mv "$work"/*.whl "$folder"
