name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian, as root, so that the script can install Chromium and Node.js.
    container: python:3.11-bookworm
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # The plain install, and the commands that users start with, on the other systems and Pythons.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install . pytest hypothesis httpx rispy xlwt
      - run: pytest tests/ingest tests/export tests/evaluate tests/workflow/test_validation.py
      # Labelling: the store, its locks, and the encoder's own process; and serving a model.
      - run: pytest tests/project tests/encoders tests/serving
      # Those tests run their jobs in one process, so here is one real run.
      - run: fewlabel run resources/example/abstracts.csv --document abstract --models tfidf-svm --out run
