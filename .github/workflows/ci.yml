name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  cross:
    runs-on: ubuntu-22.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
      - run: .ci/install aarch64-linux-gnu-gcc x86_64-w64-mingw32-gcc qemu-aarch64
      - run: make dist PLATFORMS="ubuntu-22.04-arm64 windows-2022-x86_64"
      - run: make verify-dist ARCHIVES='dist/*-arm64.tar.gz'
      - uses: actions/upload-artifact@v4
        with:
          name: cross
          path: dist
          retention-days: 1

  windows:
    needs: cross
    runs-on: windows-2022
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
      - uses: actions/download-artifact@v5
        with:
          name: cross
          path: dist
      # This is "make verify-dist", for a runner without make.
      - run: go run ./tools/release verify - dist/*.zip
        shell: bash
