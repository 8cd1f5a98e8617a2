import test from 'ava';
import { ownCompletions } from '../../src/cli/completion.js';
import { OWN_FLAGS } from '../../src/cli/run-flags.js';

const LINES: [line: string, words: string[], askTerraform: boolean][] = [
  ['azstage st', ['stages'], true],
  ['azstage -chdir=infra --manifest plan e', ['explain'], true],
  ['azstage --terr', ['--terraform'], true],
  ['azstage apply -au', ['-auto-approve'], false],
  ['azstage plan -au', [], false],
  ['azstage plan --comm', ['--commands'], false],
  ['azstage destroy --u', [], false],
  ['azstage plan -out=f  --man', ['--manifest'], false],
  ['azstage plan -man', ['-manifest'], false],
  ['azstage stages --w', ['--why'], false],
  ['azstage stages --format ', ['yaml', 'mermaid'], false],
  ['azstage plan --deferred=', ['stop', 'create', 'any'], false],
  ['azstage plan --deferred=c', ['create'], false],
  ['azstage plan --report ', [], false],
  ['azstage explain --j', ['--json'], false],
  ['azstage comment --', ['--key'], false],
  ['azstage workspace se', [], true],
  ['azstage constructor -', [], true],
];

for (const [line, words, askTerraform] of LINES) {
  test(`completes "${line}"`, (t) => t.deepEqual(ownCompletions(line), { words, askTerraform }));
}

test("every flag of azstage's own is offered", (t) => {
  t.deepEqual(
    [
      ...new Set(['plan', 'apply'].flatMap((command) => ownCompletions(`azstage ${command} --`).words)),
    ].sort(),
    [...Object.keys(OWN_FLAGS), 'terraform'].map((name) => `--${name}`).sort(),
  );
});
