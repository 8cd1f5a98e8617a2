// The log commands of each CI system.
import { appendFile, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export interface Annotation {
  level: 'error' | 'warning';
  title: string;
  message: string;
  /** `file` is relative to the checkout. */
  at?: { file: string; line: number; column: number };
}

/** Every method takes text that is already inert, and returns a line for the log. */
export interface CiSystem {
  /** The root of the repository. */
  checkout?: string;
  fold(title: string, id: number): string;
  unfold(id: number): string;
  annotate?(annotation: Annotation): string;
  /** Adds to the job's summary page. */
  publish?: (markdown: string) => Promise<string | undefined>;
}

function percentEncode(text: string, special: RegExp, percent = '%25'): string {
  const code = (char: string) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return text.replaceAll('%', percent).replace(special, code);
}

function github({ GITHUB_WORKSPACE, GITHUB_STEP_SUMMARY }: NodeJS.ProcessEnv): CiSystem {
  const data = (text: string) => percentEncode(text, /\n/g);
  const property = (text: string) => percentEncode(text, /[\n:,]/g);
  return {
    checkout: GITHUB_WORKSPACE,
    fold: (title) => `::group::${data(title)}`,
    unfold: () => '::endgroup::',
    annotate({ level, title, message, at }) {
      const place = at ? `file=${property(at.file)},line=${at.line},col=${at.column},` : '';
      return `::${level} ${place}title=${property(title)}::${data(message || title)}`;
    },
    publish: GITHUB_STEP_SUMMARY
      ? (markdown) => appendFile(GITHUB_STEP_SUMMARY, `\n${markdown}`).then(() => undefined)
      : undefined,
  };
}

function azure(env: NodeJS.ProcessEnv): CiSystem {
  const data = (text: string) => percentEncode(text, /\n/g, '%AZP25');
  const property = (text: string) => percentEncode(text, /[\n;\]]/g, '%AZP25');
  return {
    checkout: env.BUILD_SOURCESDIRECTORY,
    fold: (title) => `##[group]${title}`,
    unfold: () => '##[endgroup]',
    annotate({ level, title, message, at }) {
      const place = at
        ? `;sourcepath=${property(at.file)};linenumber=${at.line};columnnumber=${at.column}`
        : '';
      return `##vso[task.logissue type=${level}${place}]${data(`${title}\n${message}`.trim())}`;
    },
    async publish(markdown) {
      // The agent reads the file later, and empties its temporary folder after the job.
      const folder = await mkdtemp(resolve(env.AGENT_TEMPDIRECTORY ?? tmpdir(), 'azstage-summary-'));
      const file = join(folder, 'azstage.md');
      await writeFile(file, markdown);
      return `##vso[task.uploadsummary]${data(file)}`;
    },
  };
}

function gitlab({ CI_PROJECT_DIR }: NodeJS.ProcessEnv): CiSystem {
  const section = (edge: string, name: string) =>
    `\u001b[0Ksection_${edge}:${Math.floor(Date.now() / 1000)}:${name}\r\u001b[0K`;
  // One job may run azstage several times, and a name has to be unique in its log.
  const name = (id: number) => `azstage_${process.pid}_${id}`;
  return {
    checkout: CI_PROJECT_DIR,
    fold: (title, id) => section('start', `${name(id)}[collapsed=true]`) + title,
    unfold: (id) => section('end', name(id)),
  };
}

export function detectCi(env: NodeJS.ProcessEnv): CiSystem | undefined {
  const on = (name: string) => env[name]?.toLowerCase() === 'true';
  if (on('GITHUB_ACTIONS')) return github(env);
  if (on('TF_BUILD')) return azure(env);
  return on('GITLAB_CI') ? gitlab(env) : undefined;
}
