name: azstage
description: Install azstage, the drop-in for terraform that deploys to Azure in stages and retries transient errors
branding:
  icon: layers
  color: blue

inputs:
  command:
    description: A subcommand to run after installing, such as plan or apply. Leave it out to install only.
    default: ''
  args:
    description: The subcommand's arguments, quoted as in TF_CLI_ARGS. No shell reads them.
    default: ''
  working-directory:
    description: Where to run the subcommand.
    default: .
  as-terraform:
    description: Also put azstage on PATH as terraform, so that later steps need no edit. Install Terraform first.
    default: 'false'
  comment:
    description: Post the report of plan, apply or destroy on the pull request. A later run updates that comment.
    default: 'false'
  comment-key:
    description: Names the configuration that the comment is for. The default is its folder and its workspace.
    default: ''
  github-token:
    description: The token for the comment. It needs write access to pull requests. Terraform never sees it.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: The exit code of the subcommand. Any but 0 also fails the step.
    value: ${{ steps.run.outputs.exit-code }}
  report:
    description: The path of the Markdown report of plan, apply or destroy.
    value: ${{ steps.run.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install azstage
      shell: bash
      env:
        AS_TERRAFORM: ${{ inputs.as-terraform }}
        COMMENT: ${{ inputs.comment }}
      run: |
        case "$AS_TERRAFORM" in
          true) names='azstage terraform' ;;
          false) names='azstage' ;;
          *) echo '::error::as-terraform must be true or false.'; exit 1 ;;
        esac
        case "$COMMENT" in
          true | false) ;;
          *) echo '::error::comment must be true or false.'; exit 1 ;;
        esac
        if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b >= 20019 ? 0 : 1)'; then
          echo '::error::azstage needs Node.js 20.19 or later. Run actions/setup-node first.'
          exit 1
        fi

        bin="$RUNNER_TEMP/azstage-bin"
        if [ ! -e "$bin/azstage" ]; then
          (cd "$GITHUB_ACTION_PATH" && npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run prepare)
        fi
        mkdir -p "$bin"
        for name in $names; do
          # With this Node.js by its path, whichever one a later step sets up.
          printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' \
            "$(node -p process.execPath)" "$GITHUB_ACTION_PATH/bin/azstage.js" > "$bin/$name"
          chmod +x "$bin/$name"
        done
        echo "$bin" >> "$GITHUB_PATH"

    - name: Run azstage
      id: run
      if: inputs.command != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        AZSTAGE_ACTION_COMMAND: ${{ inputs.command }}
        AZSTAGE_ACTION_ARGS: ${{ inputs.args }}
      # The runner cancels a step by signalling only its top process, hence exec.
      run: exec node "$GITHUB_ACTION_PATH/dist/cli/github-action.js"

    - name: Comment on the pull request
      if: always() && inputs.comment == 'true' && steps.run.outputs.report != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
        KEY: ${{ inputs.comment-key }}
        REPORT: ${{ steps.run.outputs.report }}
      # Whether the job fails is for the subcommand alone to decide.
      run: |
        node "$GITHUB_ACTION_PATH/bin/azstage.js" comment --key="$KEY" "$REPORT" ||
          echo '::warning::The report was not posted on the pull request. The log says why.'
