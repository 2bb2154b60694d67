import { MuError, messageOf, usageError } from "../errors.ts";
import { oneLine } from "../text.ts";
import type { Tally } from "./backlog.ts";

/** Says where a record is, such as `Line 3`. It is called only for an error. */
export type Place = () => string;

export interface Entry {
  value: unknown;
  place: Place;
}

export const badRecord = (cause: string) => usageError("bad_import", cause);

/** Runs `action`, and puts the place in front of any refusal. */
export function at<T>(place: Place, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof MuError ? located(place(), error) : error;
  }
}

export function located(place: string, { exitCode, code, message, nextSteps }: MuError): MuError {
  return new MuError(exitCode, code, `${place}: ${message} Nothing was imported.`, nextSteps);
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let i = text.indexOf("\n"); i >= 0 && i < offset; i = text.indexOf("\n", i + 1)) line++;
  return line;
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The records of JSON Lines, of a JSON array, or of a list document: `{"items": [...]}`. */
export function readEntries(file: string, leftOut: Tally): Entry[] {
  const text = file.replace(/\r\n?/g, "\n");
  const marker = /(^|\n)(<{7}|={7}|>{7}|\|{7})/.exec(text);
  if (marker) {
    const cause = badRecord("This is a git conflict marker; finish the merge first.");
    throw located(`Line ${lineAt(text, marker.index + 1)}`, cause);
  }
  const firstLine = /\S[^\n]*/.exec(text)?.[0].trimEnd() ?? "";
  const spansLines = /^\[|[[{,]$/.test(firstLine);
  if (spansLines) return entriesOf(text, 1, leftOut);
  return text
    .split("\n")
    .flatMap((line, i) => (/\S/.test(line) ? entriesOf(line, i + 1, leftOut) : []));
}

/** The records of one JSON document, which starts on line `first` of the file. */
function entriesOf(json: string, first: number, leftOut: Tally): Entry[] {
  const line = (offset: number) => first - 1 + lineAt(json, offset);
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    const cause = oneLine(messageOf(error).replace(/ (in JSON )?at position.*/s, ""), 120);
    throw located(`Line ${line(errorOffset(json, error))}`, badRecord(`Bad JSON: ${cause}.`));
  }
  const items = isObject(value) && !("title" in value || "name" in value) ? value.items : value;
  if (!Array.isArray(items)) return [{ value, place: () => `Line ${line(json.search(/\S/))}` }];
  const missing = isObject(value) ? Number(value.total) - items.length : 0;
  if (missing > 0) leftOut.add("tasks that the list was cut short of", missing);
  return items.map((item, i) => ({
    value: item,
    place: () => `Item ${i + 1} (line ${line(itemSpans(json)[i]?.start ?? 0)})`,
  }));
}

/** V8 gives no position for an unexpected token; the first item that is not JSON then stands in. */
function errorOffset(json: string, error: unknown): number {
  const last = json.trimEnd().length - 1;
  const position = / JSON at position (\d+)/.exec(messageOf(error))?.[1];
  if (position) return Math.min(Number(position), last);
  const broken = itemSpans(json).find(({ start, end }) => !isJson(json.slice(start, end)));
  return broken?.start ?? last;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Where each item of the document's first array lies. */
function itemSpans(json: string): { start: number; end: number }[] {
  const spans: { start: number; end: number }[] = [];
  let start = json.indexOf("[") + 1;
  for (let i = start, depth = 0, quoted = false; i < json.length && depth >= 0; i++) {
    const char = json.charAt(i);
    if (char === '"') quoted = !quoted;
    else if (quoted) i += char === "\\" ? 1 : 0;
    else if ("[{".includes(char)) depth++;
    else if ("]}".includes(char) ? --depth < 0 : char === "," && depth === 0) {
      spans.push({ start: i - json.slice(start, i).trimStart().length, end: i });
      start = i + 1;
    }
  }
  return spans;
}
