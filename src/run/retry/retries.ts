import { nextDelay } from '../../classify/backoff.js';
import { classify } from '../../classify/classify.js';
import { suggestErrorsEntry } from '../../classify/suggest.js';
import type { Context, Verdict } from '../../classify/types.js';
import type { Decision, FailedCall } from '../../relay/types.js';
import { anyOf, matcher } from '../../schedule/stages/match.js';
import { groupBy } from '../../schedule/work.js';
import { parseAddress } from '../../terraform/address.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { nodesInContext } from '../../terraform/known-diagnostics.js';
import { inPlace } from '../relay/in-place.js';
import { withoutProvisionerSecrets } from '../secrets/provisioner.js';
import type { Session } from '../session.js';
import type { Failure, Retry, Span } from '../summary/types.js';
import { noteFailedCreate } from './leftovers.js';

/** The target of errors that belong to no resource: the lock, a provider's login, an output. */
export const NO_TARGET = '';

export interface Judged {
  diagnostic: Diagnostic;
  verdict: Verdict;
}

/** Targets that fall due this close together share a pass. */
const BATCH_MS = 10_000;

/** Each target's failed attempts, and when it may be tried again. */
export class Retries {
  readonly #history = new Map<string, { verdicts: Verdict[]; attempts: number; since: number }>();
  readonly #latest = new Map<string, Judged[]>();
  readonly #due = new Map<string, { at: number; cause: string }>();
  readonly givenUp = new Set<string>();

  constructor(private readonly session: Session) {}

  /** What cannot be tried now. */
  held(): Set<string> {
    return new Set([...this.givenUp, ...this.#due.keys()].filter((target) => target !== NO_TARGET));
  }

  isWaiting(): boolean {
    return this.#due.size > 0;
  }

  /** The errors of a target's last failed attempt. */
  latest(target: string): Judged[] {
    return this.#latest.get(target) ?? [];
  }

  /** Classifies each error by itself, and groups them by target. `steps` says what each address was doing. */
  judge(errors: Diagnostic[], steps?: ReadonlyMap<string, string>): Map<string, Judged[]> {
    const { manifest, recorder } = this.session;
    const judged = errors.map((diagnostic) => {
      const target = this.#targetOf(diagnostic);
      const address = parseAddress(target);
      const context: Context = {
        userRules: manifest.errors.filter(({ targets }) => {
          return (
            targets.length === 0 || (address && anyOf(targets.map(({ text }) => matcher(text)))(address))
          );
        }),
        earlier: this.#history.get(target)?.verdicts,
        action: (steps?.get(target) ?? 'read') as Context['action'],
      };
      const shown = withoutProvisionerSecrets(
        diagnostic,
        recorder.secretive,
        recorder.secrets,
        this.session.project,
      );
      // The cause is cut short, so it is taken from masked text: half a secret would escape the mask.
      const { cause } = classify(recorder.secrets.maskAll(shown), context);
      return { target, diagnostic: shown, verdict: { ...classify(diagnostic, context), cause } };
    });
    return groupBy(judged, ({ target }) => target);
  }

  /** Books a failed attempt, and either sets the time of the next or gives the target up. */
  fail(target: string, judged: Judged[]): void {
    const { clock, recorder, request } = this.session;
    const verdicts = judged.map(({ verdict }) => verdict);
    const waitedForLock =
      request.lockTimeout !== undefined && verdicts.some((it) => it.class === 'state-lock');
    const next = waitedForLock ? { giveUp: '-lock-timeout has run out' } : this.#next(target, verdicts);
    const [first] = verdicts;
    this.#book(target, judged, 'giveUp' in next ? undefined : { ...next, inPlace: false });
    if ('giveUp' in next || !first)
      return this.giveUp(target, judged, { gaveUp: 'giveUp' in next ? next.giveUp : '' });

    if (verdicts.some((it) => it.class === 'throttling')) this.session.slowDown();
    this.#due.set(target, { at: clock.now() + next.delayMs, cause: first.cause });
    recorder.blame(target, first.cause);
  }

  /** Decides on an error that the relay still holds. One that goes on to Terraform is booked when it comes out. */
  inPlace(call: FailedCall, planning: boolean, signal: AbortSignal): Decision {
    const { clock, ledger, recorder } = this.session;
    const [target = NO_TARGET] = call.addresses;
    const judged = [...this.judge(call.errors, new Map([[target, call.action]])).values()].flat();
    const verdicts = judged.map(({ verdict }) => verdict);
    const decision = { class: verdicts[0]?.class };
    const isRefused = (ahead: number) =>
      call.addresses.some((policyOf) => 'giveUp' in this.#next(target, verdicts, policyOf, ahead));
    const mayPlanAgain = !this.session.allowsOnePassOnly();
    const how = inPlace(call, verdicts, { planning, mayPlanAgain, isLastAttempt: isRefused(1) });
    const next = this.#next(target, verdicts);
    if (how !== 'repeat' || 'giveUp' in next || isRefused(0))
      return { ...decision, useEarlier: how === 'earlier' };

    const change = ledger.pending.get(target);
    if (change && call.action === 'create') noteFailedCreate(this.session, change, judged);
    this.#book(target, judged, { ...next, inPlace: true });
    const [start, stage, cause] = [recorder.elapsed(), this.session.stageOf(target), verdicts[0]?.cause];
    const span: Span = { kind: 'backoff', label: target, stage, cause, start, end: start, ok: true };
    recorder.timeline.push(span);
    return {
      ...decision,
      backoff: clock.sleep(next.delayMs, signal).then(() => void (span.end = recorder.elapsed())),
    };
  }

  /** What follows the attempt that has just failed, or the one `ahead` of it, under the policy of a stage's member. */
  #next(target: string, verdicts: Verdict[], member = target, ahead = 0) {
    const { clock, manifest } = this.session;
    const { attempts = 0, since = clock.now() } = this.#history.get(target) ?? {};
    const stage = this.session.stageOf(member);
    const policy = { ...manifest.retry, ...manifest.stages.find(({ name }) => name === stage)?.retry };
    const spent = { attempts: attempts + 1 + ahead, elapsedMs: clock.now() - since };
    return nextDelay(verdicts, spent, policy, () => clock.random());
  }

  #book(target: string, judged: Judged[], next?: Pick<Retry, 'delayMs' | 'inPlace'>): void {
    const { clock, recorder } = this.session;
    const history = this.#history.get(target) ?? { verdicts: [], attempts: 0, since: clock.now() };
    history.attempts++;
    history.verdicts.push(...judged.map(({ verdict }) => verdict));
    this.#history.set(target, history);
    this.#latest.set(target, judged);
    if (!next || !judged[0]) return;

    const stage = this.session.stageOf(target);
    if (stage)
      recorder.tally.of(stage).attempts = Math.max(recorder.tally.of(stage).attempts, history.attempts + 1);
    const { class: errorClass, cause, ids } = judged[0].verdict;
    const retry = {
      address: target || undefined,
      stage,
      class: errorClass,
      cause,
      ids,
      attempt: history.attempts,
      ...next,
    };
    recorder.retries.push(retry);
    recorder.emit({ type: 'retry', ...retry });
  }

  giveUp(target: string, judged: Judged[], more: Partial<Failure> = {}): void {
    const { recorder } = this.session;
    this.givenUp.add(target);
    for (const { diagnostic, verdict } of judged) {
      recorder.blame(target, verdict.cause);
      // Only a provider's or a provisioner's error can be transient; one in the configuration never is.
      const canBeTaught = verdict.class === 'unknown' && diagnostic.address !== undefined;
      recorder.failures.push({
        address: target || undefined,
        stage: this.session.stageOf(target),
        class: verdict.class,
        rule: verdict.rule,
        cause: verdict.cause,
        advice: verdict.advice,
        ids: verdict.ids,
        attempts: this.#history.get(target)?.attempts ?? 1,
        snippet: canBeTaught ? suggestErrorsEntry(verdict) : undefined,
        diagnostic,
        ...more,
      });
    }
  }

  /** A target that got through starts afresh. */
  succeed(target: string): void {
    this.#history.delete(target);
  }

  /** Sleeps until the next targets are due, or `all` of them. */
  async wait(all = false): Promise<void> {
    const { clock, recorder, signal } = this.session;
    const times = [...this.#due.values()].map(({ at }) => at).sort((a, b) => a - b);
    const cutoff = all ? Infinity : Math.max(times[0] ?? 0, this.#due.get(NO_TARGET)?.at ?? 0) + BATCH_MS;
    const batch = [...this.#due].filter(([, { at }]) => at <= cutoff);
    if (batch.length === 0) return;
    const delayMs = Math.max(0, Math.ceil((times[batch.length - 1] ?? 0) - clock.now()));
    const addresses = batch.map(([target]) => target).filter(Boolean);
    recorder.emit({ type: 'wait', delayMs, addresses, stages: recorder.active });
    const bars = batch.map(([target, { cause }]) => {
      return {
        kind: 'backoff' as const,
        label: target || 'Terraform',
        stage: this.session.stageOf(target),
        cause,
      };
    });
    await recorder.timed('waitingMs', bars, () => clock.sleep(delayMs, signal));
    signal.throwIfAborted();
    for (const [target] of batch) this.#due.delete(target);
  }

  #targetOf(diagnostic: Diagnostic): string {
    const { ledger, workdir } = this.session;
    const named = diagnostic.address ?? classify(diagnostic).address ?? '';
    if (parseAddress(named)) return named;
    const blocks = nodesInContext(diagnostic, workdir).filter((node) => parseAddress(node));
    const pending = blocks.find((block) =>
      [...ledger.pending.values()].some(({ address }) => address.block === block),
    );
    return pending ?? blocks[0] ?? NO_TARGET;
  }
}
