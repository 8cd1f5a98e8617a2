// Terraform's own -install-autocomplete would set up completion for `terraform`, and not for `azstage`.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../terraform/diagnostic.js';

const COMPLETE = 'complete -o default -C azstage azstage';
const LINES = {
  '.bashrc': COMPLETE,
  '.zshrc': `autoload -U +X bashcompinit && bashcompinit && ${COMPLETE}`,
};

/** Adds the line to the start-up files of bash and zsh, or takes it out. */
export function installCompletion(install: boolean): void {
  const files = Object.entries(LINES)
    .map(([name, line]) => ({ file: join(homedir(), name), entry: `\n${line}\n` }))
    .filter(({ file }) => existsSync(file));
  if (files.length === 0) {
    throw new UserError('Found neither ~/.bashrc nor ~/.zshrc', `This line turns completion on: ${COMPLETE}`);
  }
  for (const { file, entry } of files) {
    try {
      // As latin1, every byte is written back as it was read.
      const text = readFileSync(file, 'latin1');
      if (install && !text.includes(entry)) appendFileSync(file, entry);
      if (!install && text.includes(entry))
        writeFileSync(file, text.replace(entry, text.endsWith(entry) ? '' : '\n'), 'latin1');
    } catch (error) {
      throw new UserError(`Cannot change ${file}`, (error as Error).message);
    }
    process.stdout.write(
      `Completion is ${install ? 'on' : 'off'} in ${file}, from the next shell that you start.\n`,
    );
  }
}
