# The README's two commands, as a user would type them, on each kind of machine.
name: README

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sweep-and-test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      # With CI set, a new compiler's warning fails the tests, and so does a stage that this
      # machine cannot run. Those rules are for .ci/run on Debian 12.
      CI: ""
    steps:
      - uses: actions/checkout@v4
      - name: Install micromamba, since a Mac has no apt
        if: runner.os == 'macOS'
        run: brew install micromamba
      - run: scripts/sweep
      - run: scripts/test
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: sweep-${{ matrix.runner }}
          path: sweeps/
