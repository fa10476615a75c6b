name: Quell
description: Fail when a change weakens the tests, or leaves a rule of the code untested.
branding:
  icon: shield
  color: green

inputs:
  command:
    description: One of gate, find, audit, review and verify.
    default: gate
  args:
    description: More arguments, split at spaces, such as `src --fail-under 80`.
    default: ""
  base:
    description: >-
      The ref that gate, find and verify compare with. It is the pull request's base by default;
      give an empty string for find or verify to judge the whole project.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  working-directory:
    description: The project's folder.
    default: "."

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock crates -type f -exec git hash-object {} + | sort | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/quell
        key: quell-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path crates/quell-cli --root "$RUNNER_TEMP/quell"
    # Saved before Quell runs, since a failed job would not save it.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/quell
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
      run: |
        echo "$RUNNER_TEMP/quell/bin" >> "$GITHUB_PATH"
        read -r -a args <<< "${ARGS//$'\n'/ }"
        case "$COMMAND" in
          gate | find | verify) if [ -n "$BASE" ]; then args+=(--diff "$BASE"); fi ;;
        esac
        "$RUNNER_TEMP/quell/bin/quell" "$COMMAND" --format github "${args[@]}"
