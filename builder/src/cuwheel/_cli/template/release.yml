name: Release

# A run started by hand builds and tests everything, and publishes nothing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2022]
        # Blackwell gets machine code, because a driver older than the toolkit cannot compile PTX.
        include:
          - os: ubuntu-24.04
            archs: 60,70,75,80,86,89,90+PTX,100,120
          - os: ubuntu-24.04-arm # 87 is Jetson Orin.
            archs: 60,70,75,80,86,87,89,90+PTX,100,120
          - os: windows-2022 # Later images have Visual Studio 2026, which CUDA 12.9 refuses.
            archs: 60,70,75,80,86,89,90+PTX,100,120
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os != 'macOS'
        uses: mamba-org/setup-micromamba@v3
      # It travels into the container with the project. CUDA 13 cannot build sm_60 and sm_70.
      - if: runner.os == 'Linux'
        run: micromamba create -y -p "$PWD/.toolkit" -c conda-forge cuda-version=12.9 cuda-nvcc cuda-cudart-static
      - if: runner.os == 'Windows'
        run: micromamba create -y -p "$PWD/.toolkit" -c conda-forge cuda-version=12.9 cuda-nvcc-impl cuda-cudart-static
      - uses: pypa/cibuildwheel@v4.3.5
        env:
          CIBW_BUILD: cp31[0-5]-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: auto64
          CIBW_MANYLINUX_X86_64_IMAGE: manylinux_2_28
          CIBW_MANYLINUX_AARCH64_IMAGE: manylinux_2_28
          # Without this, a job that lost its toolkit would build a CPU-only wheel.
          CIBW_CONFIG_SETTINGS_LINUX: cuda=require toolkit=.toolkit archs=${{ matrix.archs }}
          CIBW_CONFIG_SETTINGS_WINDOWS: cuda=require toolkit=.toolkit/Library archs=${{ matrix.archs }}
          # These belong to the user's driver. Exclude each of your cuda-libraries likewise.
          CIBW_REPAIR_WHEEL_COMMAND_LINUX: auditwheel repair --exclude libcuda.so.1 -w {dest_dir} {wheel}
          CIBW_REPAIR_WHEEL_COMMAND_WINDOWS: delvewheel repair --exclude nvcuda.dll -w {dest_dir} {wheel}
          MACOSX_DEPLOYMENT_TARGET: "11.0"
          # These runners have no GPU, so this tests the CPU module. Windows has none: there it
          # tests that the CUDA module loads, and all that launches no kernel.
          CIBW_TEST_REQUIRES: pytest
          CIBW_TEST_COMMAND: python -m pytest {project}/tests
      - name: Check the device code
        if: runner.os != 'macOS'
        shell: bash
        env:
          ARCHS: ${{ matrix.archs }}
        run: |
          python - >build-requires.txt <<'END'
          import tomllib
          print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")
          END
          python -m pip install -r build-requires.txt
          for wheel in wheelhouse/*.whl; do
            python -m cuwheel inspect --require "$ARCHS" "$wheel"
          done
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist/*.tar.gz

  publish:
    if: github.event_name == 'push'
    needs: [test, wheels, sdist]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
