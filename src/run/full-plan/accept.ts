import type { Hazard, Triggered } from '../../schedule/deferral/hazards.js';
import { blockOf } from '../../schedule/work.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Plan } from '../../terraform/plan.js';
import {
  approveDifferences,
  askForApproval,
  deferredPolicy,
  isInteractive,
  showPlan,
  type Shown,
} from '../approval/approve.js';
import { findRisks } from './deferred.js';
import { dropMissing } from '../approval/missing.js';
import type { Session } from '../session.js';
import type { Note } from '../summary/types.js';

/** What a survey found, or a saved plan holds. */
export interface Finding extends Omit<Shown, 'notes'> {
  plan: Plan;
  deferred: Map<string, string>;
  idle: boolean;
}

/** Makes an untargeted plan the run's work, and gets it approved. */
export async function adopt(session: Session, finding: Finding, first: boolean): Promise<void> {
  const { ledger, request, recorder } = session;
  const { file, plan, deferred, idle } = finding;
  const sorted = ledger.sort(plan.changes, session.graph);
  const changes = [...sorted.expected, ...sorted.fresh].filter((change) => !deferred.has(blockOf(change)));
  const wasDeferred = new Set(ledger.deferred.keys());

  const visible = [...ledger.pending.values()].filter((change) => !deferred.has(blockOf(change)));
  dropMissing(session, visible, { ...plan, changes });
  ledger.pending.clear();
  ledger.expect(changes);
  ledger.noteSurvey(plan);
  ledger.repeating = sorted.repeats.length > 0;
  ledger.resurveyed = !first;
  session.defer(deferred);
  session.survey = session.latestSurvey = { file, plan, idle };

  const { hazards, triggered } = await findRisks(session, plan);
  ledger.triggers = triggered.map(({ address, trigger }) => ({
    dependent: address.text,
    trigger: trigger.address.text,
  }));
  const dangers = hazards.map(hazardText).filter((text) => recorder.once('hazard', text));
  const obstacles = [
    ...triggered.flatMap((it) => obstacleText(session, it) ?? []),
    ...onePassObstacles(session),
  ];
  const notes: Note[] = [
    ...[...dangers, ...obstacles].map((text) => ({ level: 'warning' as const, text })),
    ...triggered.map(({ address, trigger }) => ({
      level: 'info' as const,
      text: `${address.text} is deferred, and will be replaced because ${trigger.address.text} changes (replace_triggered_by).`,
    })),
  ];

  if (first) {
    for (const change of changes) ledger.approved.set(change.address.text, change);
    await showPlan(session, { ...finding, notes }, true);
  }
  if (request.command === 'plan') return;
  const refused = [...obstacles, ...(isInteractive(session) ? [] : dangers)];
  if (refused.length > 0) throw new UserError('No plan can hold these changes together', refused.join('\n'));
  if (!first)
    return approveDifferences(
      session,
      changes,
      { ...finding, notes },
      { wasDeferred, mustAsk: dangers.length > 0 },
    );
  if (isInteractive(session) && recorder.plan?.hasChanges) await askForApproval(session);
}

function hazardText({ destroyed, dependents }: Hazard): string {
  const { address, action } = destroyed;
  const advice = action === 'replace' ? `pass -replace='${address.text}'` : 'remove those first';
  return (
    `${address.text} would be ${action === 'replace' ? 'replaced' : 'destroyed'} under deferred resources that depend ` +
    `on it: ${dependents.map(({ text }) => text).join(', ')}. To go on regardless, answer yes at the prompt, or ${advice}.`
  );
}

/** Going past a gate, or out of the manifest's order, is not for azstage to decide. */
function onePassObstacles(session: Session): string[] {
  if (!session.allowsOnePassOnly()) return [];
  const { steps } = session.schedule();
  if (steps.length < 2 && steps.every(({ gated }) => gated.length === 0)) return [];
  return [
    "With -state-out or -exclude a run has one pass, which cannot keep the manifest's stages and gates. Use -target.",
  ];
}

/** A trigger is lost once it is applied, so it is not applied unless its replacement is sure to follow. */
function obstacleText(session: Session, { address, trigger, certain }: Triggered): string | undefined {
  const { request } = session;
  const start = `${trigger.address.text} may trigger the replacement of the deferred ${address.text}`;
  if (!certain && !request.replaces.includes(address.text)) {
    return `${start}, by a reference that azstage cannot evaluate. Pass -replace='${address.text}' to replace it.`;
  }
  const saved = request.planFile !== undefined || request.out !== undefined;
  if (!saved || deferredPolicy(session, address) === 'any') return undefined;
  return `${start}, which a saved plan cannot show. Plan with --deferred any, or apply without a plan file.`;
}
