// `init` is Terraform's own, but for one thing: it is run again after a network error.
import { stripVTControlCharacters } from 'node:util';
import { formatDuration } from '../manifest/duration.js';
import type { Clock } from '../run/events.js';
import type { Found } from '../terraform/binary.js';
import { passThrough } from '../terraform/pass-through.js';
import { endLike } from './exit-code.js';
import { isOn, lastOf, skimFlags } from './flags.js';
import { interruptibly } from './interrupts.js';

/** Passes lines on up to the first diagnostic, and keeps the rest back: tools take any `Error:` line for a failure. */
class Holdback {
  #held = Buffer.alloc(0);

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private holding = false,
  ) {}

  take = (chunk: Buffer) => {
    this.#held = Buffer.concat([this.#held, chunk]);
    while (!this.holding) {
      const line = this.#held.subarray(0, this.#held.indexOf('\n') + 1);
      this.holding = /^(╷|Error\b)/.test(stripVTControlCharacters(line.toString()));
      if (this.holding || line.length === 0) return;
      this.stream.write(line);
      this.#held = this.#held.subarray(line.length);
    }
  };

  text = () => this.#held.toString();

  release = () => this.stream.write(this.#held);
}

/** How long to wait before another attempt, if these errors deserve one. */
async function retryFor(log: string, spent: { attempts: number; elapsedMs: number }, clock: Clock) {
  const [{ classify }, { errorsIn }, { nextDelay }] = await Promise.all([
    import('../classify/classify.js'),
    import('../classify/log/index.js'),
    import('../classify/backoff.js'),
  ]);
  const verdicts = errorsIn(log).map((error) => classify(error));
  if (verdicts.some((verdict) => verdict.class !== 'network')) return undefined;
  const next = nextDelay(
    verdicts,
    () => spent,
    {},
    () => clock.random(),
  );
  return 'giveUp' in next ? undefined : { ...next, cause: verdicts[0]?.cause };
}

export async function init(terraform: Found, args: string[], clock: Clock): Promise<number> {
  const flags = skimFlags(args);
  // A second attempt would find the folder full, and hide the real error behind that one.
  if (lastOf(flags, 'from-module')) return endLike(await passThrough(terraform, args));

  // Under -json the errors are on stdout, which must stay one stream with one version message.
  const json = isOn(flags, 'json');
  const start = clock.now();
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  for (let attempts = 1; ; attempts++) {
    const stderr = new Holdback(process.stderr);
    const stdout = new Holdback(process.stdout, true);
    const ending = await passThrough(terraform, args, {
      stderr: stderr.take,
      stdout: json ? stdout.take : undefined,
    });

    const failed = ending.code === 1 && !ending.interrupted;
    const spent = { attempts, elapsedMs: clock.now() - start };
    const retry = failed && (await retryFor(stdout.text() + stderr.text(), spent, clock));
    if (retry) {
      const wait = formatDuration(Math.ceil(retry.delayMs / 1000) * 1000);
      process.stderr.write(
        `azstage: init failed on attempt ${attempts}, trying again in ${wait}: ${retry.cause}\n`,
      );
      const waited = await interruptibly(async (signal) => {
        await clock.sleep(retry.delayMs, signal);
        return !signal.aborted;
      });
      if (waited) continue;
    }
    stdout.release();
    stderr.release();
    return endLike(ending);
  }
}
