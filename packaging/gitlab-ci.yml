# penta's jobs for GitLab CI. Include this file in .gitlab-ci.yml, and set the variables there, where
# a fork's pipeline has them too.
variables:
  # The address of the folder with a release's files. A release's copy of this file has its own here.
  PENTA_RELEASE: ''
  # With a git URL of penta's source here, and `rust:1` as the image, penta is built and cached.
  PENTA_GIT_URL: ''
  PENTA_IMAGE: buildpack-deps:bookworm-scm

.penta:
  image: $PENTA_IMAGE
  timeout: 45m
  variables: {GIT_DEPTH: "0", GIT_STRATEGY: clone}
  cache: {key: penta, paths: [.penta-program], when: always}
  before_script:
    - |
      if [ -n "$PENTA_GIT_URL" ]; then
        programs=$CI_PROJECT_DIR/.penta-program/bin
        # Outside the repository, its files cannot steer the build.
        (cd / && cargo install --locked penta-harness --git "$PENTA_GIT_URL" --root "${programs%/bin}") || exit 1
      else
        programs=$(mktemp -d)
        curl --fail --silent --show-error --location --retry 3 --output "$programs/install.sh" \
          "${PENTA_RELEASE:?set it to the address of a release, or set PENTA_GIT_URL}/install.sh" || exit 1
        sh "$programs/install.sh" --from "$PENTA_RELEASE" --to "$programs" || exit 1
      fi
      export PATH="$programs:$PATH"
    - git config user.name penta && git config user.email "penta@$CI_SERVER_HOST"
    # A fork's pipeline runs in the fork, whose branches and journal are not the project's.
    - |
      if [ "${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}" != "$CI_PROJECT_URL" ]; then
        git remote set-url origin "$CI_MERGE_REQUEST_PROJECT_URL.git"
        git config credential.helper '!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
      fi
    - git fetch origin '+refs/heads/*:refs/remotes/origin/*'
    - git remote set-head origin --auto
    - penta sync --fetch-only

penta-check:
  extends: .penta
  rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}]
  script:
    - penta check --base "origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"

# These jobs run only where PENTA_TOKEN is set: a project access token with `write_repository`.
.penta-push:
  extends: .penta
  resource_group: penta
  before_script:
    - !reference [.penta, before_script]
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - git config credential.helper '!f() { echo username=penta; echo "password=$PENTA_TOKEN"; }; f'

penta-refresh:
  extends: .penta-push
  rules: [{if: $PENTA_TOKEN && $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]
  script:
    - penta review refresh
    - penta review push --yes

penta-nightly:
  extends: .penta-push
  rules: [{if: $PENTA_TOKEN && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")}]
  script:
    - apt-get update -qq && apt-get install -y -qq jq
    - penta sync --yes
    - penta gepa run
    - penta gepa pending --json | jq -r '.[].id' | xargs -r -n 1 penta gepa apply || failed=1
    - penta cluster promote --due || failed=1
    - penta review push --yes
    - test -z "$failed"
