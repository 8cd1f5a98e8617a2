// The part of a summary that only the command line knows. The engine leaves it out.

/** A sentence, and the command that it leads up to. */
export interface NextStep {
  text: string;
  /** Quoted for a POSIX shell. It never holds the value of a `-var`. */
  command: string;
}

export interface RunContext {
  /** The configuration's folder, from the root of its repository. Absolute if it is in none. */
  folder?: string;
  /** Under Terragrunt, in place of `folder`: the unit's folder, named in the same way. */
  unit?: string;
  /** What to run next. Where there are several, each text says when its command is the right one. */
  next?: NextStep[];
}
