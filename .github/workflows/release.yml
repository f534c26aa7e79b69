name: Release

on:
  workflow_dispatch:
    inputs:
      bump:
        description: The part of the version to raise
        type: choice
        options: [patch, minor, major]
        default: patch

permissions:
  contents: read

concurrency: release

env:
  BUMP: ${{ inputs.bump }}

jobs:
  checks:
    if: github.ref_name == github.event.repository.default_branch
    uses: ./.github/workflows/ci.yml

  # Each job makes the same tag locally, and only publish pushes it.
  build:
    needs: checks
    strategy:
      matrix:
        include:
          - {runner: ubuntu-22.04, platforms: linux/amd64 windows/amd64 windows/arm64}
          - {runner: ubuntu-22.04-arm, platforms: linux/arm64}
          - {runner: macos-15-intel, platforms: darwin/amd64}
          - {runner: macos-15, platforms: darwin/arm64}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
          check-latest: true
          cache: false
      - if: contains(matrix.platforms, 'windows')
        uses: mamba-org/setup-micromamba@v2
      - if: contains(matrix.platforms, 'windows')
        run: |
          .ci/install x86_64-w64-mingw32-gcc
          micromamba create --yes --prefix "$RUNNER_TEMP/zig" --override-channels --channel conda-forge zig=0.15
          echo "$RUNNER_TEMP/zig/bin" >> "$GITHUB_PATH"
      - run: make tag
      - run: make dist verify-dist PLATFORMS="${{ matrix.platforms }}"
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.runner }}
          path: dist/tinyeventqueues-*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x"
      - uses: actions/download-artifact@v5
        with:
          pattern: release-*
          path: dist
          merge-multiple: true
      - run: make tag
      - run: make publish
        env:
          GH_TOKEN: ${{ github.token }}
      - run: make verify-published
