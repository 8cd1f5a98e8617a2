import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Recorder } from '../summary/recorder.js';

/** What a log would drop or break up, as a control character or a part of a CI system's command. */
const CHANGED_IN_LOGS = /[^ -~]|#|(?<=section)_/gi;
const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * Keeps the state that Terraform prints when it can save it nowhere. That is its only copy, so it must not be
 * lost. It is also full of secrets, so it is printed only if no file can be written either.
 */
export function rescueState(recorder: Recorder, state: string, folder = tmpdir()): void {
  try {
    const file = join(mkdtempSync(join(folder, 'azstage-state-')), 'errored.tfstate');
    writeFileSync(file, state, { mode: 0o600 });
    recorder.note(
      'warning',
      'Terraform could save the state nowhere, so azstage kept it. Before anything else runs, push it:',
      `terraform state push ${file}`,
    );
  } catch {
    recorder.printUnmasked(state.replace(CHANGED_IN_LOGS, escaped));
    recorder.note(
      'warning',
      'The state could be saved nowhere, so it is printed in the log with its secrets, as Terraform would print it. ' +
        'Before anything else runs, copy that line to a file and push it:',
      'terraform state push errored.tfstate',
    );
  }
}
