# Copy to .github/workflows/. It expects glprof's source in glprof/, such as a submodule. Replace
# glxgears with your program, or use --suite. Start the first night by hand, with "accept": a night
# that finds no baseline fails, since GitHub drops a cache that has been idle for a week.
name: Nightly GPU profile
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this night the baseline
        type: boolean
concurrency: glprof
jobs:
  profile:
    runs-on: ubuntu-latest
    env:
      ACCEPT: ${{ inputs.accept && 'yes' || '' }}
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
      - run: glprof nightly --store store --require-baseline ${ACCEPT:+--accept} --tags "commit=$GITHUB_SHA" --fixed-step 60 -- glxgears
      - if: always()
        run: cat store/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: store
          key: glprof-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: glprof
          path: store
