name: Release

# A run started by hand builds and tests everything, and publishes nothing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        # Every Python of a platform is built in one job, so that they share cuwheel's cache.
        # Later Windows images have Visual Studio 2026, which CUDA 12.9 refuses.
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - if: runner.os != 'macOS'
        uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/cuwheel
          key: cuwheel-${{ matrix.os }}-${{ github.sha }}
          restore-keys: cuwheel-${{ matrix.os }}-
      - if: runner.os == 'Linux'
        # cibuildwheel mounts the runner's files at /host.
        run: echo "CUWHEEL_CACHE_DIR=/host$RUNNER_TEMP/cuwheel" >>"$GITHUB_ENV"
      - if: runner.os == 'Windows'
        run: Add-Content $env:GITHUB_ENV "CUWHEEL_CACHE_DIR=$env:RUNNER_TEMP/cuwheel"
        shell: pwsh
      - if: runner.os != 'macOS'
        uses: mamba-org/setup-micromamba@v3
      - if: runner.os == 'Linux'
        run: ci/install-toolkit.sh 12.9
      - if: runner.os == 'Windows'
        run: >-
          micromamba create -y -p "$PWD/.toolkits/12.9" --override-channels -c conda-forge
          cuda-version=12.9 cuda-nvcc-impl cuda-cudart-static cuda-nvtx-dev
        shell: pwsh
      - uses: pypa/cibuildwheel@v4.3.5
      - if: runner.os == 'Linux'
        name: Take the cache back from the container's root user
        run: sudo chown -R "$USER" "$RUNNER_TEMP/cuwheel"
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.os }}
          path: wheelhouse/*.whl
          if-no-files-found: error

  sources:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: pipx run build --sdist --outdir dist .
      - run: pipx run build --outdir dist builder
      - run: pipx run twine check --strict dist/*
      - uses: actions/upload-artifact@v7
        with:
          name: dist-sources
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: [wheels, sources]
    strategy:
      fail-fast: false
      matrix:
        project: [cuwheel, cukernels]
    runs-on: ubuntu-24.04
    # PyPI allows one pending publisher for a workflow and environment.
    environment: pypi-${{ matrix.project }}
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          path: built
          merge-multiple: true
      - run: mkdir dist && mv built/"$PROJECT"-* dist
        env:
          PROJECT: ${{ matrix.project }}
      - uses: pypa/gh-action-pypi-publish@release/v1
