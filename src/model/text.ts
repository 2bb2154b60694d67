/** The text on one line of at most `width` characters. */
export function oneLine(text: string, width = Number.POSITIVE_INFINITY): string {
  const line = text
    .slice(0, width * 4)
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
  return line.length > width ? `${line.slice(0, width - 1).toWellFormed()}…` : line;
}

/** Shows control characters as escapes, so that users' text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(
    // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
    /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g,
    (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

/** JSON that `printable` leaves alone. JSON itself escapes only the controls below a space. */
export function printableJson(value: unknown): string {
  const asEscape = (control: string) => `\\u00${control.charCodeAt(0).toString(16)}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f]/g, asEscape);
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b, c and 4 more" */
export function someOf(names: readonly string[], limit = 8, total = names.length): string {
  const shown = names.slice(0, limit).join(", ");
  return total > limit ? `${shown} and ${total - limit} more` : shown;
}

export const shortId = (oid: string): string => oid.slice(0, 10);

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);
