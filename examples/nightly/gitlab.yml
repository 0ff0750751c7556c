# Add to .gitlab-ci.yml, and copy nightly.sh to ci/. It expects glprof's source in glprof/, such as
# a submodule. Replace glxgears with your program. A runner of your own gives steadier figures.
profile:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    COMMIT: $CI_COMMIT_SHORT_SHA
  cache:
    key: glprof
    paths: [store]
    when: always
  script:
    - glprof/scripts/setup build
    - apt-get install -y mesa-utils
    - cmake -S glprof -B glprof/build -DGLPROF_TESTS=OFF
    - cmake --build glprof/build --parallel
    - PATH="$PWD/glprof/build:$PATH" ci/nightly.sh store gears glxgears
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml
