// Runs both examples on the simulator, with plain Terraform and with azstage.
import { styleText } from 'node:util';
import type { Summary } from '../src/run/summary/types.js';
import { project, type Owner } from '../test/support/project.js';
import { BROKEN, rolloutExample } from '../test/support/regions.js';
import { example } from '../test/support/scenarios.js';

/** Long enough to watch each resource in the live view. */
const writeMs = 1000;

/** So that the summary does not name the temporary folder. */
const OWN_REPOSITORY = { '.git/HEAD': '' };

const { TERM, COLORTERM, NO_COLOR, LANG } = process.env;
const onTerminal = { stdio: 'inherit', env: { TERM, COLORTERM, NO_COLOR, LANG } } as const;
const errorsOnly = { ...onTerminal, stdio: ['ignore', 'ignore', 'inherit'] } as const;
const colour = process.stdout.isTTY && !NO_COLOR;
const flags = ['-auto-approve', ...(colour ? [] : ['-no-color'])];

const say = (text: string) => console.log(`\n${colour ? styleText('bold', text) : text}\n`);

function workOfRelay({ timeline, retries = [] }: Summary) {
  const held = timeline.filter(({ kind }) => kind === 'lane').map(({ label }) => label);
  const repeated = retries.filter(({ inPlace }) => inPlace).map(({ address }) => address);
  const list = (addresses: unknown[]) => [...new Set(addresses)].map((it) => `\n  ${it}`).join('') || ' none';
  return `Writes that the relay held until their parent was free:${list(held)}\nRefused writes that it sent again inside the same apply:${list(repeated)}`;
}

// Ctrl-C reaches the running child by itself. This process has to outlive it, because it is the child's Azure.
let interrupted = false;
process.on('SIGINT', () => (interrupted = true));

/** Each part resolves to whether it went as it says. */
async function databricks(owner: Owner) {
  const p = await project(owner, example());
  p.write(OWN_REPOSITORY);
  p.azure.writeMs = writeMs;
  console.log(
    'This deploys examples/databricks to a simulated Azure on this machine.\n' +
      'Terraform and azurerm are real; the Databricks provider is a stand-in.\n' +
      'The simulator keeps the network busy, takes one endpoint write at a time,\n' +
      'and lets the new workspace refuse its first write.',
  );

  say('1. terraform apply');
  const plain = await p.terraform('apply', ...flags, errorsOnly);
  say(`Terraform exited with ${plain.exitCode} and created ${p.state().addresses.length} resources.`);
  if (interrupted) return false;

  say('2. azstage apply');
  const staged = await p.azstage('apply', ...flags, { ...onTerminal, realClock: true });
  say(`azstage exited with ${staged.exitCode} and created ${p.state().addresses.length} resources.`);
  if (staged.exitCode === 0) console.log(workOfRelay(p.report()));
  return staged.exitCode === 0;
}

async function rollout(owner: Owner) {
  const p = await rolloutExample(owner);
  p.write(OWN_REPOSITORY);
  say('Now examples/rollout: three regions, in which a new image replaces a container group.');
  await p.terraform('apply', ...flags, '-var=image=shop:0', errorsOnly);
  p.azure.writeMs = writeMs;
  const releases = [
    { title: '3. terraform apply, of a sound release', image: 'shop:1', exitCode: 0, plain: true },
    { title: '4. azstage apply, of a bad release', image: BROKEN, exitCode: 1 },
    { title: '5. azstage apply, of the same release again', image: BROKEN, exitCode: 1 },
    { title: '6. azstage apply, of the mended release', image: 'shop:3', exitCode: 0 },
  ];
  for (const { title, image, exitCode, plain } of releases) {
    if (interrupted) return false;
    say(title);
    const args = ['apply', ...flags, `-var=image=${image}`];
    const ran = await (plain
      ? p.terraform(...args, errorsOnly)
      : p.azstage(...args, { ...onTerminal, realClock: true }));
    const live = Object.entries(p.live()).map(([name, running]) => `${name} runs ${running}`);
    say(`Exit ${ran.exitCode}. Regions down at once: ${p.mostDown()} of 3. Now ${live.sort().join(', ')}.`);
    if (ran.exitCode !== exitCode) return false;
  }
  return true;
}

const cleanUps: (() => void)[] = [];
const owner: Owner = { teardown: (cleanUp) => cleanUps.unshift(cleanUp) };
try {
  process.exitCode = (await databricks(owner)) && (await rollout(owner)) ? 0 : 1;
} finally {
  for (const cleanUp of cleanUps) cleanUp();
}
