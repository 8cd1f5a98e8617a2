import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from '../support/project.js';
import test from '../support/serial.js';

test("completion offers azstage's words beside Terraform's, and runs no command [extra]", async (t) => {
  const p = await project(t, { init: false });
  const offers = async (COMP_LINE: string, env = {}) => {
    // As bash does it: the command, the word at the cursor and the word before.
    const { exitCode, all } = await p.azstage('azstage', '-chdir', 'apply', { env: { COMP_LINE, ...env } });
    t.is(exitCode, 0, all);
    return all.split('\n');
  };
  t.deepEqual(
    (await offers('azstage sta')).filter((word) => word !== 'stacks'),
    ['stages', 'state'],
  );
  t.deepEqual(await offers('azstage pl -json', { COMP_POINT: '10' }), ['plan']);
  t.deepEqual(await offers('azstage workspace sel'), ['select']);
  t.deepEqual(await offers('azstage sta', { AZSTAGE_TERRAFORM: './missing' }), ['stages']);
});

test('-install-autocomplete adds one line that bash accepts, and -uninstall-autocomplete removes it [extra]', async (t) => {
  const p = await project(t, { init: false });
  t.regex((await p.azstage('-install-autocomplete')).all, /neither ~\/\.bashrc.*complete -o default/s);

  const bashrc = join(String(p.env.HOME), '.bashrc');
  const original = Buffer.from('# caf\xe9', 'latin1');
  writeFileSync(bashrc, original);
  for (let i = 0; i < 2; i++) t.like(await p.azstage('-install-autocomplete'), { exitCode: 0 });
  const { stdout } = await p.run('bash', '-c', '. ~/.bashrc; complete -p azstage');
  t.is(stdout, "complete -o default -C 'azstage' azstage");
  await p.azstage('-uninstall-autocomplete');
  t.deepEqual(readFileSync(bashrc), original);
});
