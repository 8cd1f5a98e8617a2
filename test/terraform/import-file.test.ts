import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { removeStrayImports, withImports } from '../../src/terraform/import-file.js';

test('the import file of a run that is still planning stays, and that of a killed run goes', async (t) => {
  const dir = mkdtempSync(join(tmpdir(), 'azstage-test-'));
  t.teardown(() => rmSync(dir, { recursive: true }));
  let [name, text] = ['', ''];
  await withImports(dir, [{ address: 't.a', id: '1' }], true, async () => {
    [name] = readdirSync(dir);
    text = readFileSync(join(dir, name), 'utf8');
    return { errors: [] };
  });
  const stays = (pid: number, host: string, daysOld = 0) => {
    writeFileSync(join(dir, name), text.replace(`${process.pid} on ${hostname()}`, `${pid} on ${host}`));
    const time = Date.now() / 1000 - daysOld * 24 * 3600;
    utimesSync(join(dir, name), time, time);
    removeStrayImports(dir);
    return readdirSync(dir).includes(name);
  };
  const ended = spawnSync(process.execPath, ['--version']).pid;
  t.true(stays(process.ppid, hostname()));
  t.false(stays(ended, hostname()));
  t.true(stays(ended, 'another-machine'));
  t.false(stays(ended, 'another-machine', 2));
});
