// Runs examples/databricks on the simulator twice: with plain Terraform, and with azstage.
import { styleText } from 'node:util';
import type { Summary } from '../src/run/summary/types.js';
import { project } from '../test/support/project.js';
import { example } from '../test/support/scenarios.js';

/** Long enough to watch each resource in the live view. */
const writeMs = 1000;

const { TERM, COLORTERM, NO_COLOR, LANG } = process.env;
const onTerminal = { stdio: 'inherit', env: { TERM, COLORTERM, NO_COLOR, LANG } } as const;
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

const cleanUps: (() => void)[] = [];
try {
  const p = await project({ teardown: (cleanUp) => cleanUps.unshift(cleanUp) }, example());
  p.azure.writeMs = writeMs;
  console.log(
    'This deploys examples/databricks to a simulated Azure on this machine.\n' +
      'Terraform and azurerm are real; the Databricks provider is a stand-in.\n' +
      'The simulator keeps the network busy, takes one endpoint write at a time,\n' +
      'and lets the new workspace refuse its first write.',
  );

  say('1. terraform apply');
  const plain = await p.terraform('apply', ...flags, {
    ...onTerminal,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  say(`Terraform exited with ${plain.exitCode} and created ${p.state().addresses.length} resources.`);

  if (!interrupted) {
    say('2. azstage apply');
    const staged = await p.azstage('apply', ...flags, { ...onTerminal, realClock: true });
    say(`azstage exited with ${staged.exitCode} and created ${p.state().addresses.length} resources.`);
    if (staged.exitCode === 0) console.log(workOfRelay(p.report()));
    process.exitCode = staged.exitCode;
  }
  process.exitCode ??= 1;
} finally {
  for (const cleanUp of cleanUps) cleanUp();
}
