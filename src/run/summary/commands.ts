// `plan --commands`: the Terraform commands that the passes amount to, as the lines of a shell script.
import { join } from 'shlex';
import { formatDuration } from '../../manifest/duration.js';
import type { Pass } from '../../plan/schedule.js';
import { targetsFor } from '../../plan/targets.js';
import { changesOf } from '../../plan/work.js';
import { blockOf } from '../../terraform/address.js';
import { perpetualBlocks } from '../../terraform/lifecycles.js';
import type { Change } from '../../terraform/plan.js';
import { movesToRecord } from '../pass/moves.js';
import { targetContextOf } from '../pass/targets.js';
import type { RunState } from '../state/run-state.js';
import type { PassView } from './types.js';

const MODE_FLAGS = { normal: [], destroy: ['-destroy'], 'refresh-only': ['-refresh-only'] };

/** A key or a command may hold a line break, which would end the comment. */
const comment = (text: string) => `# ${text.replace(/\p{Cc}/gu, ' ')}`;
const comments = (label: string, texts: string[] = []) => texts.map((text) => comment(`${label}: ${text}`));

export function commandsOf(state: RunState, passes: Pass[], views: PassView[]): string[] {
  const { request, schedule } = state;
  const apply = (targets: string[], flags: string[]) =>
    join([
      'terraform',
      ...(request.chdir === undefined ? [] : [`-chdir=${request.chdir}`]),
      'apply',
      ...MODE_FLAGS[request.mode],
      ...request.variables.map(({ flag, value }) => `-${flag}=${value}`),
      ...flags,
      ...targets.map((target) => `-target=${target}`),
    ]);
  const around = targetContextOf(state, []);
  const perpetual = perpetualBlocks(around.lifecycles);
  const [done, applied] = [new Set<string>(), new Set<Change>()];
  const last = schedule.passes.findLast(({ items }) => items.length > 0);
  const moves = passes.some((it) => it !== last && it.items.length > 0) ? movesToRecord(state) : [];

  const commandsFor = (pass: Pass, { parallelism }: PassView): string[] => {
    const changes = changesOf(pass.items);
    const asked = changes.filter(
      (it) => /^replace_by_(triggers|request)$/.test(it.reason ?? '') && !applied.has(it),
    );
    const flags = [
      ...(parallelism === undefined ? [] : [`-parallelism=${parallelism}`]),
      ...asked.map(({ address }) => `-replace=${address.text}`),
    ];
    for (const change of changes) applied.add(change);
    const repeating = new Set([...done].filter((block) => perpetual.has(block)));
    const later = around.later.filter((it) => !applied.has(it));
    const targets = targetsFor(changes, { ...around, later, done, repeating });
    for (const change of changes) done.add(blockOf(change));
    const isDeferred = pass.items.some(({ change }) => !change);
    const isWhole = pass === last && !isDeferred && repeating.size === 0;
    const postponed = pass.items.filter((it) => {
      const twin = schedule.ties.twinOf(it);
      return twin?.old && !pass.items.some((other) => other === twin);
    });
    return [
      ...comments(
        'Only azstage keeps the old object until a later pass',
        postponed.map(({ address }) => address.text),
      ),
      ...(changes.length > 0 ? [apply(isWhole ? request.targets : targets, flags)] : []),
      ...(isDeferred ? [apply(pass === last ? request.targets : deferredIn(pass), [])] : []),
    ];
  };
  return [
    ...(moves.length > 0 ? [comment('Record the moved blocks'), apply(moves, ['-refresh-only'])] : []),
    ...passes.flatMap((pass, i) => {
      const view = views[i] ?? { stages: [], size: 0, reasons: [] };
      const keys = view.batch?.keys.length ? ` (${view.batch.keys.join(', ')})` : '';
      return [
        comment(`Pass ${pass.number}: ${view.stages.join(', ')}${keys}`),
        ...comments('before', view.before),
        ...comments('wait_for', view.gates),
        ...commandsFor(pass, view),
        ...comments('verify', view.verify),
        ...comments('bake', view.bakeMs ? [formatDuration(view.bakeMs)] : []),
        ...comments('after', view.after),
        ...comments('finally', view.finally),
      ];
    }),
  ];
}

const deferredIn = ({ items }: Pass) => items.filter(({ change }) => !change).map(blockOf);
