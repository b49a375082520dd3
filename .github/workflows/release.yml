name: Release

# A tag makes a draft release. A run by hand builds and tries the same files, and releases nothing.
on:
  push:
    tags: ["v*.*.*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: python -m release "$TARGET" --only wheel
      - run: python -m pip install --no-index --target installed dist/*.whl
      - name: Check the sample, with its one error cured
        uses: ./
        with:
          executable: installed/bin/wholoads
          arguments: --delegate=/shop
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: installed/bin/wholoads*
          if-no-files-found: error

  release:
    needs: binary
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17 }
      - uses: gradle/actions/setup-gradle@v5
        with: { gradle-version: 9.3.1, cache-disabled: true }
      - uses: actions/download-artifact@v6
        with: { path: binaries }
      - name: Package the binaries
        run: |
          for file in binaries/*/wholoads*; do
            set -- "$@" "$(basename "$(dirname "$file")")=$file"
          done
          python3 -m release "$@"
      - uses: actions/upload-artifact@v5
        with: { name: dist, path: dist }
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # This fails if the tag is not the version in Cargo.toml.
          test -f "dist/wholoads-${GITHUB_REF_NAME#v}-repository.zip"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md \
            dist/wholoads-* dist/SHA256SUMS
