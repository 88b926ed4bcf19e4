# cukernels with no toolkit beside it. From the repository's root:
#   docker build -f ci/Dockerfile --build-arg CUWHEEL_ARCHS='80 90+PTX' -t cukernels:local .
#   docker run --rm --gpus all cukernels:local
FROM nvidia/cuda:12.9.1-devel-ubuntu24.04 AS build

# Ubuntu drops old versions from its archive, so a pinned one would stop building.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /src
COPY . .
# `docker build` sees no GPU, so this cannot be `native`.
ARG CUWHEEL_ARCHS="60 70 75 80 86 89 90+PTX"
RUN --mount=type=cache,target=/root/.cache \
    python3 -m venv /opt/tools \
    && python3 -m venv --without-pip /opt/venv \
    && /opt/tools/bin/pip install ./builder \
    && /opt/tools/bin/pip wheel -v --no-deps -Ccuda=require -w dist . \
    && /opt/tools/bin/cuwheel inspect dist/*.whl --require "${CUWHEEL_ARCHS}" \
    && /opt/tools/bin/pip --python /opt/venv install dist/*.whl

# The CUDA runtime is inside the module, and NVIDIA's container runtime mounts the driver.
FROM ubuntu:24.04

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists/*

COPY --from=build /opt/venv /opt/venv
COPY examples /examples
ENV PATH=/opt/venv/bin:${PATH} NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 65534:65534
CMD ["python", "-m", "cukernels"]
