# Runs the tests on real machines, and compares each one's deterministic runs with linux/amd64's.
name: platforms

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

defaults:
  run:
    shell: bash

env:
  CGO_ENABLED: "0"
  # The newest patch release. go.mod names the oldest that builds, which lacks later fixes to os.Root.
  GO_VERSION: 1.26.x

jobs:
  record:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: ${{ env.GO_VERSION }}
          check-latest: true
      - run: go test -count=1 -run '^TestCasesMatchAcrossPlatforms$' ./tests/behaviour
        env:
          IJFW_TEST_RECORD: ${{ runner.temp }}/cases.json
      - uses: actions/upload-artifact@v4
        with:
          name: cases
          path: ${{ runner.temp }}/cases.json
          if-no-files-found: error

  test:
    needs: record
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: ${{ env.GO_VERSION }}
          check-latest: true
      # For the native engine.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v4
        with:
          node-version: "20"
      - uses: actions/download-artifact@v4
        with:
          name: cases
          path: ${{ runner.temp }}
      - run: go run ./cmd/ijfw-wasm doctor
      - name: The wasm engine behaves as on linux/amd64
        run: go test -count=1 -timeout=20m ./tests/behaviour
        env:
          IJFW_TEST_WASM_ONLY: "1"
          IJFW_TEST_COMPARE: ${{ runner.temp }}/cases.json
      - name: All tests
        if: ${{ !cancelled() }}
        run: go test -count=1 -timeout=20m ./...

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the version comes from the tags
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: ${{ env.GO_VERSION }}
          check-latest: true
      - run: go run ./scripts/release
      - run: sha256sum --check SHA256SUMS
        working-directory: dist
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: dist
