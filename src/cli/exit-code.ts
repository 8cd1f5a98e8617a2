import { constants } from 'node:os';
import { INTERRUPTS, type Ending } from '../terraform/pass-through.js';

/** Terraform's exit code. If a signal ended it, the same one ends azstage, or gives a shell's code for it. */
export function endLike({ code, signal }: Ending): number {
  if (signal === null) return code ?? 1;
  // Node gives other signals a meaning of its own, or dumps core.
  if ([...INTERRUPTS, 'SIGKILL'].includes(signal)) process.kill(process.pid, signal);
  return 128 + constants.signals[signal];
}
