// listr2 draws the rows. The engine runs the work, so the tasks here are never run, only set.
// That is outside listr2's documented interface, so package.json pins its exact version.
import {
  color,
  DefaultRenderer,
  Listr,
  ListrDefaultRendererLogLevels,
  ListrEventManager,
  ListrLogger,
  ListrTaskState,
  ProcessOutput,
  Spinner,
} from 'listr2';
import type { Row } from './rows.js';

const STATES: Record<Row['state'], ListrTaskState> = {
  waiting: ListrTaskState.WAITING,
  running: ListrTaskState.STARTED,
  // PAUSED would bring listr2's own countdown, on a clock that is not the run's.
  paused: ListrTaskState.ROLLED_BACK,
  done: ListrTaskState.COMPLETED,
  failed: ListrTaskState.FAILED,
};

export const RETRY_ICON = '↻';

/** listr2's own takes over the process's streams and hides the cursor, which a killed process cannot undo. */
class UntouchedOutput extends ProcessOutput {
  override hijack(): void {}
}

/** listr2's own writes through log-update, which installs signal handlers. Signals are the engine's. */
class FrameRenderer extends DefaultRenderer {
  override update(): void {}
}

/** Returns a function that draws up to `height` rows, and turns the spinner one step on `spin`. */
export async function createPainter(height: number): Promise<(rows: Row[], spin: boolean) => string> {
  const blanks = Array.from({ length: height }, () => ({ task() {} }));
  const { tasks: pool } = new Listr<unknown, 'default', 'default'>(blanks, {
    registerSignalListeners: false,
    exitOnError: false,
  });
  await Promise.all(pool.map((task) => task.check({})));

  const roots: typeof pool = [];
  const spinner = new Spinner();
  const options = {
    spinner,
    logger: new ListrLogger<ListrDefaultRendererLogLevels>({
      useIcons: true,
      processOutput: new UntouchedOutput(),
    }),
    formatOutput: 'truncate' as const,
    icon: { [ListrDefaultRendererLogLevels.ROLLED_BACK]: RETRY_ICON },
    color: { [ListrDefaultRendererLogLevels.ROLLED_BACK]: (icon = '') => color.yellow(icon) },
  };
  const renderer = new FrameRenderer(roots, options, new ListrEventManager());
  await renderer.render();
  spinner.stop();

  return (rows, spin) => {
    const free = [...pool];
    const toTasks = (list: Row[]): typeof pool =>
      list.flatMap(({ state, title, children = [] }) => {
        const task = free.pop();
        return task ? Object.assign(task, { title, state: STATES[state], subtasks: toTasks(children) }) : [];
      });
    roots.splice(0, roots.length, ...toTasks(rows));
    if (spin) spinner.spin();
    return renderer.create();
  };
}
