import { printable } from "../model/text.ts";
import type { Lines } from "../verbs/define.ts";
import { flatten } from "../verbs/views/layout.ts";

/** Latin, Greek, Cyrillic, punctuation and arrows, in which each character takes one column. */
const NARROW = /^[ -~\xae-\u02ff\u0370-\u0482\u048a-\u052f\u2010-\u2027\u2190-\u2193]*$/;

/** Cuts text to fit a pane. A `Next:` command stays whole and in view, so that it runs as printed. */
export async function fit(
  text: Lines,
  columns = 80,
  rows = Number.POSITIVE_INFINITY,
): Promise<string[]> {
  const lines = printable(flatten(text).join("\n")).replaceAll("\t", " ").split("\n");
  // The tables of character widths take longer to load than a whole read.
  const isNarrow = lines.every((line) => line.length * 2 <= columns || NARROW.test(line));
  const width = isNarrow ? (line: string) => line.length : (await import("./width.ts")).width;
  const cut = (line: string) => {
    if (width(line) <= columns) return line;
    const characters = isNarrow
      ? line
      : Array.from(new Intl.Segmenter().segment(line), ({ segment }) => segment);
    let [kept, used] = ["", 1];
    for (const character of characters) {
      used += width(character);
      if (used > columns) break;
      kept += character;
    }
    return `${kept}…`;
  };

  const next = lines.at(-1)?.startsWith("Next: ") ? lines.slice(-1) : [];
  const body = lines.slice(0, lines.length - next.length);
  const room = Math.max(rows - Math.ceil(width(next[0] ?? "") / columns), 2);
  const shown =
    body.length > room
      ? [...body.slice(0, room - 1), `(${body.length - room + 1} more lines)`]
      : body;
  return [...shown.map(cut), ...next];
}
