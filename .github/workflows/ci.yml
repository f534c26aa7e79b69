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
