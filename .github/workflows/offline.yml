# What needs no GPU: the self-tests, and every kernel and instruction compiled for sm_121a.
name: Offline

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: offline-${{ github.ref }}
  cancel-in-progress: true

jobs:
  offline:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: nvidia/cuda:13.0.1-devel-ubuntu24.04
    timeout-minutes: 60
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git curl bzip2
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu ships Chromium only as a snap, which a container cannot run.
      - name: Install Chromium
        run: |
          micromamba create -y -q -p /opt/browser -c conda-forge playwright
          PLAYWRIGHT_BROWSERS_PATH=/opt/browser/builds micromamba run -p /opt/browser playwright install --with-deps --no-shell chromium
          ln -s /opt/browser/builds/chromium-*/*/chrome /usr/local/bin/chromium
      # These few tests read recorded data that is not in the repository. Any other skip fails.
      - run: ci/check -E 'Cuda12|Vectors'
      - name: Run offline
        id: run
        run: GB10_CTS_CACHE_DIR=$PWD/build/cache build/bin/gb10-cts run --offline --report offline/report.json
      - name: Show the report
        if: ${{ !cancelled() && steps.run.outcome != 'skipped' }}
        run: |
          build/bin/gb10-cts render offline/report.json >>"$GITHUB_STEP_SUMMARY"
          build/bin/gb10-cts render offline/report.json -o offline/report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.run.outcome != 'skipped' }}
        with:
          name: offline-${{ matrix.runner }}
          path: offline
