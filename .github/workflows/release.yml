name: Release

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
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle runs only where glibc is at least as new as its builder's, so Linux builds on Debian 12.
          - { os: ubuntu-latest, container: "python:3.11-bookworm", name: linux, programs: dist/sid-desktop }
          - { os: windows-latest, name: windows, programs: dist/sid-desktop }
          - { os: macos-latest, name: macos, programs: dist/sid-desktop.app/Contents/MacOS }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        if: ${{ !matrix.container }}
        with:
          python-version: "3.11"
      - name: Install
        run: |
          source scripts/system_packages.sh
          install_packages "${APP_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${VIRTUAL_MIC_PACKAGES[@]}"
          python -m pip install -c constraints.txt -e ".[neural,words,bundle]"
      - name: Build
        run: pyinstaller --noconfirm packaging/sid-desktop.spec
      - name: Smoke-test
        run: ${{ runner.os == 'Linux' && 'scripts/with_display' || '' }} python -m scripts.smoke_test --bundle ${{ matrix.programs }}
      - name: Pack
        run: |
          mkdir release
          case ${{ matrix.name }} in
            linux) tar -C dist -czf release/sid-desktop-linux.tar.gz sid-desktop ;;
            windows) python -m zipfile -c release/sid-desktop-windows.zip dist/sid-desktop ;;
            macos) ditto -c -k --keepParent dist/sid-desktop.app release/sid-desktop-macos.zip ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: release/

  draft:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" release/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
