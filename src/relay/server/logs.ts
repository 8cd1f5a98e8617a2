// A provider's standard error, which Terraform would read if it had started the provider itself.
import { appendFileSync } from 'node:fs';

const LEVELS = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'OFF'];
const CRASH = /^(panic|fatal error): /;
const KEPT_LINES = 100;

/** As in Terraform, a value that is not a level, such as `TF_LOG=1`, means TRACE. */
function threshold(env: NodeJS.ProcessEnv): number {
  const setting = (env.TF_LOG_PROVIDER || env.TF_LOG || 'OFF').toUpperCase();
  return Math.max(0, LEVELS.indexOf(setting));
}

/** A provider writes every trace line, even with logging off. That is slow, so it is then told to write none. */
export function quietEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return LEVELS[threshold(env)] === 'OFF' ? { TF_LOG_SDK: 'off', ...env } : env;
}

/** A line as Terraform would log it under `TF_LOG` or `TF_LOG_PROVIDER`; undefined if it would not. */
export function logLine(line: string, name: string, env: NodeJS.ProcessEnv): string | undefined {
  if (LEVELS[threshold(env)] === 'OFF') return undefined;
  const plain = { '@message': line, '@level': /^\[(TRACE|INFO|WARN|ERROR)\]/.exec(line)?.[1] ?? 'debug' };
  const entry = { '@timestamp': new Date().toISOString(), ...plain, '@module': name, ...structured(line) };
  const { '@timestamp': time, '@level': given, '@message': message, ...rest } = entry;
  const level = String(given).toUpperCase();
  if (LEVELS.indexOf(level) < threshold(env)) return undefined;
  if (env.TF_LOG?.toUpperCase() === 'JSON') return JSON.stringify(entry);
  const fields = Object.entries(rest).map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
  return `${time} [${level}] provider.${name}: ${message}:${fields.join('')}`;
}

function structured(line: string): object {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as object) : {};
  } catch {
    return {};
  }
}

export class ProviderLog {
  /** The standard error of the Terraform command that the process last served. */
  file?: string;
  readonly #kept: string[] = [];
  #crashed = false;

  constructor(
    private readonly name: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  readonly line = (line: string): void => {
    if (!this.#crashed && CRASH.test(line)) [this.#crashed, this.#kept.length] = [true, 0];
    if (this.#crashed ? this.#kept.length < KEPT_LINES : !/^(\{"@|\[[A-Z]+\])/.test(line))
      this.#kept.push(line);
    if (this.#kept.length > KEPT_LINES) this.#kept.shift();
    this.#log(line);
  };

  /** What a provider prints outside its logger. Terraform logs that as a warning. */
  unexpected(text: string): void {
    this.#log(`[WARN] unexpected data: ${text.trimEnd()}`);
  }

  #log(line: string): void {
    const logged = logLine(line, this.name, this.env);
    if (logged !== undefined) append(this.env.TF_LOG_PATH || this.file, logged);
  }

  /** Tells why the process ended when nobody had asked it to. */
  crash(ending: string): void {
    const trace = `Stack trace from the ${this.name} plugin:\n\n${this.#kept.join('\n')}\n`;
    append(
      this.file,
      `${this.#kept.length > 0 ? trace : ''}\nError: The ${this.name} plugin crashed (${ending}).`,
    );
  }
}

function append(file: string | undefined, text: string): void {
  try {
    if (file !== undefined) appendFileSync(file, `${text}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not end the relay while calls are in flight.
  }
}
