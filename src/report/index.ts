import type { RunEvent } from '../run/events.js';
import type { Summary } from '../run/summary/types.js';
import { createAnnotator } from './ci/annotations.js';
import { type CiSystem, detectCi } from './ci/systems.js';
import { formatNote, formatUserError } from './diagnostic.js';
import { writeReport } from './files/index.js';
import { createHumanRenderer } from './human/index.js';
import { createLog } from './human/log.js';
import { Page } from './human/page.js';
import { formatSummary } from './human/summary.js';
import { createJsonRenderer } from './json/stream.js';
import type { Renderer } from './renderer.js';
import { Sink } from './sink.js';
import { createStyle, createTerminalStyle, PLAIN } from './style.js';

export { checkReportFile, writeReportsEarly } from './files/index.js';

export interface ReporterOptions {
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  env: NodeJS.ProcessEnv;
  json: boolean;
  color: boolean;
  compactWarnings: boolean;
  /** Absolute. */
  reportFiles: string[];
  /** The configuration's folder, absolute. */
  dir: string;
  cwd: string;
}

export interface Reporter {
  emit(event: RunEvent): void;
  /** Before a prompt: flushes, and takes the live view down until the next event. */
  pause(): Promise<void>;
  /** Flushes, and writes the report files and the CI job summary. False if a report could not be written. */
  close(): Promise<boolean>;
}

/** Some runners give a job a terminal, but keep only its log. */
function isWatched({ stdout, env }: ReporterOptions): boolean {
  const roomy = stdout.columns >= 40 && stdout.rows >= 8;
  return stdout.isTTY && roomy && env.TERM !== 'dumb' && (!env.CI || env.CI === 'false');
}

async function chooseRenderer(
  options: ReporterOptions,
  sink: Sink,
  page: Page,
  ci?: CiSystem,
): Promise<Renderer> {
  const { stdout: terminal, json, color, compactWarnings } = options;
  if (json) return createJsonRenderer(sink, page);
  const live = !ci && isWatched(options);
  const style = live ? await createTerminalStyle(color, terminal.columns) : createStyle(color);
  const progress = live
    ? await (await import('./live/index.js')).createLiveView({ terminal, sink, page, style })
    : createLog(page, style, ci);
  return createHumanRenderer({ page, progress, style, compactWarnings });
}

export async function createReporter(options: ReporterOptions): Promise<Reporter> {
  const { env, json, color, reportFiles, dir, cwd } = options;
  const [stdout, stderr] = [new Sink(options.stdout), new Sink(options.stderr)];
  const page = new Page(stdout, stderr, color);
  const ci = detectCi(env);
  const renderer = await chooseRenderer(options, stdout, page, ci);
  const annotationsOf = createAnnotator(dir, ci?.checkout ?? cwd);
  let summary: Summary | undefined;

  // The runners read commands from both streams.
  const command = (line?: string) => line && (json ? stderr : stdout).write(`${line}\n`);

  async function pause(): Promise<void> {
    renderer.pause?.();
    page.handOver();
    await Promise.all([stdout.flush(), stderr.flush()]);
  }

  /** Nobody asked for it, so it is no reason to fail a run. */
  async function publish(summary: Summary): Promise<void> {
    if (!ci?.publish) return;
    const { render } = await import('./files/markdown.js');
    await ci.publish(render(summary)).then(command, (error: Error) => {
      page.relay(formatNote({ level: 'warning', text: `No job summary: ${error.message}` }, PLAIN));
    });
  }

  return {
    emit(event) {
      if (event.type === 'summary') summary = event.summary;
      if (ci?.annotate) {
        for (const annotation of annotationsOf(event)) {
          renderer.pause?.();
          command(ci.annotate(annotation));
        }
      }
      renderer.emit(event);
    },
    pause,
    async close() {
      await pause();
      if (!summary) return true;
      if (!(await stdout.flush())) page.relay(formatSummary(summary, PLAIN));
      let ok = true;
      for (const path of reportFiles) {
        const refusal = await writeReport(path, summary);
        if (refusal) stderr.write(formatUserError(refusal.message, refusal.detail, color));
        ok &&= !refusal;
      }
      await publish(summary);
      await pause();
      return ok;
    },
  };
}
