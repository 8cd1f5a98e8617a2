import { nextDelay } from '../../classify/backoff.js';
import { classify } from '../../classify/classify.js';
import { suggestErrorsEntry } from '../../classify/suggest.js';
import type { Context, Verdict } from '../../classify/types.js';
import { anyOf, matcher } from '../../schedule/stages/match.js';
import { groupBy } from '../../schedule/work.js';
import { parseAddress } from '../../terraform/address.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { nodesInContext } from '../../terraform/known-diagnostics.js';
import { withoutProvisionerSecrets } from '../secrets/provisioner.js';
import type { Session } from '../session.js';
import type { Failure } from '../summary/types.js';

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
    const { clock, manifest, recorder, request } = this.session;
    const verdicts = judged.map(({ verdict }) => verdict);
    const history = this.#history.get(target) ?? { verdicts: [], attempts: 0, since: clock.now() };
    history.attempts++;
    history.verdicts.push(...verdicts);
    this.#history.set(target, history);
    this.#latest.set(target, judged);

    const stage = this.session.stageOf(target);
    const policy = { ...manifest.retry, ...manifest.stages.find(({ name }) => name === stage)?.retry };
    const spent = { attempts: history.attempts, elapsedMs: clock.now() - history.since };
    const waitedForLock =
      request.lockTimeout !== undefined && verdicts.some((it) => it.class === 'state-lock');
    const next = waitedForLock
      ? { giveUp: '-lock-timeout has run out' }
      : nextDelay(verdicts, spent, policy, () => clock.random());
    const [first] = verdicts;
    if ('giveUp' in next || !first)
      return this.giveUp(target, judged, { gaveUp: 'giveUp' in next ? next.giveUp : '' });

    if (verdicts.some((it) => it.class === 'throttling')) this.session.slowDown();
    if (stage)
      recorder.tally.of(stage).attempts = Math.max(recorder.tally.of(stage).attempts, history.attempts + 1);
    this.#due.set(target, { at: clock.now() + next.delayMs, cause: first.cause });
    recorder.blame(target, first.cause);
    const address = target || undefined;
    const { class: errorClass, cause, ids } = first;
    const retry = {
      address,
      stage,
      class: errorClass,
      cause,
      ids,
      attempt: history.attempts,
      ...next,
      inPlace: false,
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
