import test from 'ava';
import { inert } from '../../src/report/text.js';
import { rescueState } from '../../src/run/project/rescue-state.js';
import { Recorder } from '../../src/run/summary/recorder.js';

test('state that no file can take is printed so that the log gives it back whole', (t) => {
  const printed: string[] = [];
  const host = { emit: (event) => event.type === 'stderr' && printed.push(inert(event.text)) };
  const recorder = new Recorder(host, { now: () => 0 });
  recorder.secrets.add(['hunter2-hunter2']);
  const state = { password: 'hunter2-hunter2', text: '##[error] ##vso[task] section_start: \u200d\u2028 🙂' };

  rescueState(recorder, JSON.stringify(state), '/no/such/folder');
  t.deepEqual(
    printed.map((line) => JSON.parse(line)),
    [state],
  );
  t.like(recorder.notes, [{ level: 'warning', snippet: 'terraform state push errored.tfstate' }]);
});
