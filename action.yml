name: Insight
description: Check the rules in insight.toml, and report violations and unused code.
branding:
  icon: share-2
  color: blue

inputs:
  root:
    description: The project's folder, from the top of the repository.
    default: .
  unused:
    description: Whether to report unused code too. It never fails the job.
    default: "false"
  upload:
    description: "Whether to send the results to code scanning, which needs `security-events: write`."
    default: "false"

outputs:
  sarif:
    description: The folder that holds check.sarif, and unused.sarif if that was asked for.
    value: ${{ steps.report.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install Insight
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/insight"
        "$RUNNER_TEMP/insight/bin/pip" install --quiet --no-compile --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - id: report
      name: Write SARIF
      shell: bash
      env:
        ROOT: ${{ inputs.root }}
        UNUSED: ${{ inputs.unused }}
      run: |
        insight="$RUNNER_TEMP/insight/bin/insight"
        folder=$(mktemp -d "$RUNNER_TEMP/sarif.XXXXXX")
        # Violations fail the last step, after the upload. An error prints no SARIF, and fails here.
        "$insight" check --root="$ROOT" --sarif > "$folder/check.sarif" || [ -s "$folder/check.sarif" ]
        if [ "$UNUSED" = true ]; then
          "$insight" unused --root="$ROOT" --sarif > "$folder/unused.sarif"
          "$insight" unused --root="$ROOT"
        fi
        echo "sarif=$folder" >> "$GITHUB_OUTPUT"

    - if: inputs.upload == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.report.outputs.sarif }}

    - name: Check the rules
      shell: bash
      env:
        ROOT: ${{ inputs.root }}
      run: |
        "$RUNNER_TEMP/insight/bin/insight" check --root="$ROOT" --limit 1000
