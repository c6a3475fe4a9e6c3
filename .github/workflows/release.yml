name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # An older Ubuntu makes a program that runs with an older glibc.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      # So that the program needs no Visual C++ runtime beside it.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Check that the tag is Cargo's version
        if: github.ref_type == 'tag'
        run: grep -F "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup update stable && rustup target add wasm32-unknown-unknown
      - run: python scripts/package.py
      - name: Do a new user's first jobs with the program
        run: python scripts/smoke.py target/release/host${{ runner.os == 'Windows' && '.exe' || '' }}
      - name: Run the self-test from the wheel
        run: |
          python -m pip install dist/*.whl
          gatehouse --demo selftest --all
      - name: Run the self-test from the npm package
        run: npx --yes ./dist/*.tgz --demo selftest
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*
          if-no-files-found: error

  cross:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: scripts/cross lint
      - run: scripts/cross wine

  draft:
    if: github.ref_type == 'tag'
    needs: [package, cross]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: python3 scripts/package.py --npm-index
      - run: gh release create "$GITHUB_REF_NAME" dist/* server.json --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
