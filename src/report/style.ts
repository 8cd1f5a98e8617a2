import { styleText } from 'node:util';

export type Colour = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export interface Style {
  paint(colour: Colour | Colour[], text: string): string;
  /** Where prose is wrapped. Absent in a log, so that a search finds a whole sentence. */
  width?: number;
  wrap?: (text: string, columns: number) => string;
}

export function createStyle(color: boolean): Style {
  return {
    paint: (colour, text) => (color && text ? styleText(colour, text, { validateStream: false }) : text),
  };
}

/** Only a terminal wraps prose, so a pipeline's run does not load wrap-ansi. */
export async function createTerminalStyle(color: boolean, width: number): Promise<Style> {
  const { default: wrap } = await import('wrap-ansi');
  return { ...createStyle(color), width, wrap };
}

export const PLAIN = createStyle(false);

/** `text` after `lead`, its further lines under its first. Ids and addresses are never broken. */
export function hang(lead: string, text: string, { width, wrap }: Style, margin = lead.length): string {
  const rows = text.split('\n').flatMap((line) => {
    if (!wrap || !width) return line;
    // wrap-ansi would drop a line's own indentation.
    const own = line.slice(0, line.length - line.trimStart().length);
    return wrap(line, width - margin - own.length)
      .split('\n')
      .map((row) => own + row);
  });
  return rows.map((row, index) => (index === 0 ? lead + row : row && ' '.repeat(margin) + row)).join('\n');
}
