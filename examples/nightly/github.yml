# Copy to .github/workflows/, and nightly.sh to ci/. It expects glprof's source in glprof/, such as
# a submodule. Replace glxgears with your program. A runner of your own gives steadier figures.
name: Nightly GPU profile
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
jobs:
  profile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Build glprof
        run: |
          glprof/scripts/setup build
          sudo apt-get install -y mesa-utils
          cmake -S glprof -B glprof/build -DGLPROF_TESTS=OFF
          cmake --build glprof/build --parallel
          echo "$PWD/glprof/build" >> "$GITHUB_PATH"
      - uses: actions/cache/restore@v4
        with:
          path: store
          key: glprof-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: glprof-
      - run: ci/nightly.sh store gears glxgears
      - if: always()
        run: cat results/diff.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: store
          key: glprof-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: glprof
          path: results
