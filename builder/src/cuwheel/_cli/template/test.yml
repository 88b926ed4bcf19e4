name: Test

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  # Needs no GPU and no toolkit. A race or a bad access in a kernel fails the tests.
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install -Cbuild-type=check -Ccuda=off . pytest
      - run: python -m pytest
