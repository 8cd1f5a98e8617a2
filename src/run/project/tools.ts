import type { Relay } from '../../relay/client.js';
import type { Clock, Host } from '../events.js';
import type { AttemptsInPlace } from '../relay/attempts-in-place.js';
import type { Recorder } from '../summary/recorder.js';
import type { LayoutReader } from './layout.js';
import type { Project } from './open.js';
import type { StateWatch } from './state-watch.js';

/** Everything through which a run does I/O. What the run has learned is in `RunState`, never here. */
export interface Tools {
  readonly project: Project;
  readonly relay: Relay;
  readonly layout: LayoutReader;
  readonly stateWatch: StateWatch;
  readonly retriedInPlace: AttemptsInPlace;
  readonly host: Host;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly recorder: Recorder;
}
