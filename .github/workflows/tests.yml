# The lint and the tests, on macOS and Linux.
# This workflow has not been run, and neither have the tests on macOS. actionlint accepts it.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version

      # Tests whose program is missing skip, and say so: on macOS, those of InfluxDB, Synapse and strace.
      - name: Install the servers and fonts that tests use
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends influxdb strace fonts-noto-core fonts-wqy-microhei
          pipx install --python python3.13 matrix-synapse
          # The runner's Chromium needs user namespaces for its sandbox.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Install Dayward
        run: ./run-bot.sh test --version

      - name: Lint
        run: |
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          .venv/bin/mypy
          .venv/bin/lint-imports

      - name: Test
        run: ./run-bot.sh test --numprocesses 3 --dist loadfile
