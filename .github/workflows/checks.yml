name: checks
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    container: python:3.14-bookworm # Debian has Virtuoso and Chromium as packages
    timeout-minutes: 30
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      PYTEST_ADDOPTS: -m "not shared" # the benchmark data is not in the repository
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: |
          micromamba create --quiet --yes --prefix /opt/newest --channel conda-forge python=3.15 nodejs=26
          ln -s /opt/newest/bin/python3.15 /opt/newest/bin/node /opt/newest/bin/npm /usr/local/bin/
      - run: .ci/run
