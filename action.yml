name: outrider check
description: Check a pull request for broken or weakened tests, secrets, leftovers and breaches of the AI policy.
inputs:
  run:
    description: Whether to run the tests too, with and without the patch.
    default: "false"
  test-cmd:
    description: The command that runs the tests. By default it is found.
    default: ""
  setup:
    description: The command that installs what the tests need. By default it is found.
    default: ""
  accept:
    description: Findings that fail nothing, one CODE[:GLOB[:LINE]] on each line.
    default: ""
  assume-ai:
    description: Whether to apply the AI policy to every patch, and not only to one that shows AI authorship.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install outrider
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # With -I, nothing is imported from the pull request's files.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/outrider"
        "$RUNNER_TEMP/outrider/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the patch
      shell: bash
      # Strangers write a pull request's text, so it reaches the shell only through the environment.
      env:
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        TITLE: ${{ github.event.pull_request.title }}
        BODY: ${{ github.event.pull_request.body }}
        LOGIN: ${{ github.event.pull_request.user.login }}
        LABELS: ${{ join(github.event.pull_request.labels.*.name, fromJSON('"\n"')) }}
        RUN: ${{ inputs.run }}
        TEST_CMD: ${{ inputs.test-cmd }}
        SETUP: ${{ inputs.setup }}
        ACCEPT: ${{ inputs.accept }}
        ASSUME_AI: ${{ inputs.assume-ai }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$HEAD" "+refs/heads/*:refs/remotes/origin/*"
        fi
        options=(--annotations "--summary=$GITHUB_STEP_SUMMARY" "--head=$HEAD")
        # The first push of a branch has no commit before it, and a forced one has lost it. The base is then found.
        if git cat-file -e "$BASE^{commit}" 2> /dev/null; then options+=("--base=$BASE"); fi
        if [ -n "$TITLE" ]; then options+=("--title=$TITLE" "--description=$BODY" "--login=$LOGIN"); fi
        if [ "$ASSUME_AI" != true ]; then options+=(--detect-ai); fi
        if [ "$RUN" = true ]; then options+=(--run); fi
        if [ -n "$TEST_CMD" ]; then options+=("--test-cmd=$TEST_CMD"); fi
        if [ -n "$SETUP" ]; then options+=("--setup=$SETUP"); fi
        while read -r label; do options+=(${label:+"--label=$label"}); done <<< "$LABELS"
        while read -r finding; do options+=(${finding:+"--accept=$finding"}); done <<< "$ACCEPT"
        "$RUNNER_TEMP/outrider/bin/outrider" check "${options[@]}"
