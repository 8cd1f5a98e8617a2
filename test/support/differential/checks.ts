// Gives the generated stages their gates, `verify` and hooks.
import { CONSTANT_OUTPUT } from './configuration.js';
import type { Genes } from './genes.js';
import { logged, type CheckKind } from './journal.js';
import { pick } from './layout.js';
import type { Stage } from './scenario.js';

interface Drawn {
  stage: Stage;
  genes: Genes['stages'][number];
}

/** Each try costs a process, so a check that keeps failing gets only three. The clock is virtual. */
export const probe = (command: string[]) => ({ command, timeout: '10m', interval: '5m' });

function kindsOf({ stage, genes }: Drawn, { checkpoints, fleet }: Genes): CheckKind[] {
  const verify = stage.rollout ? fleet.verify : checkpoints && genes.verify;
  const wanted = {
    gate: checkpoints && genes.gate !== 'none',
    verify,
    // The oracle tells one batch from the next by the commands that ran between them.
    before: genes.before || Boolean(stage.rollout && !verify),
    after: checkpoints && genes.after,
    finally: genes.finally,
  };
  return (Object.keys(wanted) as CheckKind[]).filter((kind) => wanted[kind]);
}

export function withChecks(stages: Drawn[], all: Genes, keys: string[]): Stage[] {
  const { fleet, mishap } = all;
  const candidates = stages.flatMap((it) =>
    kindsOf(it, all).flatMap((kind) => Array(/gate|verify/.test(kind) ? 3 : 1).fill(kind + it.stage.name)),
  );
  return stages.map((drawn) => {
    const { stage, genes } = drawn;
    const eachKey = Boolean(stage.rollout && fleet.eachKey);
    const commands = (kind: CheckKind) => {
      if (!kindsOf(drawn, all).includes(kind)) return undefined;
      if (mishap.conduct !== 'passes' && pick(candidates, mishap.check) === kind + stage.name) {
        const onlyFor = eachKey ? pick(keys, mishap.key) : '';
        return [logged(kind, stage.name, { eachKey, conduct: mishap.conduct, onlyFor })];
      }
      const isLate = kind === 'gate' && genes.gate === 'fails at first';
      return [logged(kind, stage.name, { eachKey, conduct: isLate ? 'fails at first' : 'passes' })];
    };
    const reads = genes.gate === 'reads an output' ? [['test', '-n', `\${output.${CONSTANT_OUTPUT}}`]] : [];
    const [gates, verify] = [commands('gate'), commands('verify')];
    return {
      ...stage,
      rollout: stage.rollout && { ...stage.rollout, bake: verify && fleet.bake ? '5m' : undefined },
      wait_for: gates && [...reads, ...gates].map(probe),
      verify: verify?.map(probe),
      before: commands('before'),
      after: commands('after'),
      finally: commands('finally'),
    };
  });
}
