# Add to .gitlab-ci.yml. It expects glprof's source in glprof/, such as a submodule. Replace glxgears
# with your program, or use --suite. Start the first night by hand, with the variable ACCEPT=1: a
# night that finds no baseline fails, since a cache can be lost.
profile:
  image: debian:12
  resource_group: glprof
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  cache:
    key: glprof
    paths: [store]
    when: always
  script:
    - glprof/scripts/setup build
    - apt-get install -y mesa-utils
    - cmake -S glprof -B glprof/build -DGLPROF_TESTS=OFF
    - cmake --build glprof/build --parallel
    - export PATH="$PWD/glprof/build:$PATH"
    - glprof nightly --store store --require-baseline ${ACCEPT:+--accept} --tags "commit=$CI_COMMIT_SHORT_SHA" --fixed-step 60 -- glxgears
  artifacts:
    when: always
    paths: [store]
    reports:
      junit: store/junit.xml
