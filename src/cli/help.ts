import { ownVersion } from '../own-version.js';
import type { Found } from '../terraform/binary.js';
import { UserError } from '../terraform/diagnostic.js';
import { passThrough } from '../terraform/pass-through.js';
import { withoutExtraArguments } from './extra-arguments.js';
import type { HelpTopic } from './route.js';

const MANIFEST = `\
  --manifest FILE     The manifest. Default: stages.yaml or stages.yml in the
                      configuration's folder, if there is one.`;

const TERRAFORM = `\
  --terraform BINARY  The Terraform or OpenTofu to run. Default: terraform on
                      PATH, else tofu.`;

const RUN_OPTIONS = `\
${MANIFEST}
  --report FILE       Also write a report: .json, .md, .xml (JUnit) or .html.
                      May be repeated.
  --dry-run           Turn apply or destroy into plan. Nothing is changed.
  --commands          With plan: also print the terraform commands that the
                      passes amount to.
  --until STAGE       With apply or plan: stop after this stage and the stages
                      that it needs, and list what is left.
  --resume FILE       With apply: go on with a saved plan that was partly
                      applied, after --until, a failure or an interrupt.
  --allow-delete ADDRESS
                      Let this plan delete or replace what the manifest
                      protects. An address or a pattern. May be repeated.
  --deferred POLICY   With plan -out: what blocks that cannot be planned yet
                      may do when that plan is applied. stop (the default):
                      nothing; create: only create; any: anything.
  --adopt ADDRESS=ID  Import an existing object, with no edit to the
                      configuration. May be repeated. Add -replace=ADDRESS to
                      delete it and make it again.
  --drain DURATION    After an interrupt, let the providers' calls in flight
                      end for this long, so that what they create is in state.
  --no-relay          Let Terraform start its providers itself. Lanes then run
                      with -parallelism=1, and a retry plans again.
${TERRAFORM}

  A plan file is relative to -chdir, as for Terraform; the other paths are
  relative to the current folder. Callers that cannot add flags set
  AZSTAGE_MANIFEST, AZSTAGE_REPORT (files separated by commas), AZSTAGE_ADOPT
  (likewise), AZSTAGE_DEFERRED, AZSTAGE_DRAIN, AZSTAGE_RELAY=0 and
  AZSTAGE_TERRAFORM.`;

const OVERVIEW = `\
Usage: azstage [-chdir=DIR] <subcommand> [options]

Use it in place of terraform. It applies a configuration in ordered stages and
batches, keeps writes that collide in Azure apart, and retries transient errors.

Subcommands:
  plan       Show the changes, and the stages and passes that would apply them
  apply      Apply the configuration or a saved plan in stages, with retries
  destroy    Destroy, with retries
  stages     Check the manifest and print the effective one
  explain    Say what the errors in a Terraform log mean and what to do
  comment    Post a Markdown report on the pull request of a CI job

Any other subcommand (init, output, show, -version, ...) is Terraform's own.
init is retried on network errors. -install-autocomplete sets up bash and zsh.

plan, apply and destroy take all of Terraform's options, and these:
${RUN_OPTIONS}

Exit codes: 0 success, 1 failure, 2 changes under plan -detailed-exitcode.
For more, run: azstage <subcommand> -help
`;

const STAGES = `\
Usage: azstage [-chdir=DIR] stages [options]

Checks the manifest against the configuration and prints the effective one:
yours, plus what azstage infers. It needs init, but makes no plan.

Options:
  --format FORMAT     yaml (the default), ready to commit, or mermaid.
  --why ADDRESS       Explain the place of one resource instead.
  -var 'NAME=VALUE'   As for plan. Only variables that a module's source uses
  -var-file FILE      are needed.
${MANIFEST}
${TERRAFORM}
`;

const COMMENT = `\
Usage: azstage [-chdir=DIR] comment [--key NAME] FILE.md

Posts a report, as written by --report FILE.md, on the pull request that this
job runs for. A later run with the same key updates that comment.

Options:
  --key NAME          Names the configuration. Default: its folder in the
                      repository and its workspace.

The token is read from GITHUB_TOKEN in GitHub Actions, from SYSTEM_ACCESSTOKEN
in Azure Pipelines and from GITLAB_TOKEN in GitLab.
`;

async function terraformHelp(command: string, find: () => Found) {
  try {
    await passThrough(withoutExtraArguments(find()), [command, '-help']);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    process.stdout.write(
      `Usage: azstage [-chdir=DIR] ${command} [options]\n\nIt takes every option of "terraform ${command}". ${error.message}, so those are not listed.\n`,
    );
  }
}

export async function help(topic: HelpTopic | undefined, find: () => Found) {
  // As in `azstage plan -help | head`.
  process.stdout.on('error', () => {});
  if (topic === undefined) process.stdout.write(`azstage ${ownVersion()}\n\n${OVERVIEW}`);
  else if (topic === 'stages') process.stdout.write(STAGES);
  else if (topic === 'comment') process.stdout.write(COMMENT);
  else {
    await terraformHelp(topic, find);
    process.stdout.write(`\nOptions that azstage adds:\n\n${RUN_OPTIONS}\n`);
  }
}
