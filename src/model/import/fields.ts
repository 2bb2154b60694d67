import { oneLine } from "../text.ts";
import type { Tally } from "./backlog.ts";
import { badRecord, isObject } from "./source.ts";

const TIME =
  /^([+-]\d{6}|\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** Reads one record's fields by type, and knows which nobody asked for. Null means absent. */
export class Fields {
  private readonly record: Record<string, unknown>;
  private readonly asked: string[] = [];

  /** `path` names a record inside another, such as `notes`. */
  constructor(
    value: unknown,
    private readonly path = "",
  ) {
    if (!isObject(value))
      throw mismatch(path ? `Each of "${path}"` : "A record", "an object", value);
    this.record = value;
  }

  has(key: string): boolean {
    return (this.record[key] ?? null) !== null;
  }

  /** For fields that say nothing that the others do not. */
  ignore(...keys: string[]): void {
    this.asked.push(...keys);
  }

  text(key: string): string | undefined {
    return this.read(key, "text", isText)?.toWellFormed();
  }

  requiredText(key: string): string {
    const text = this.text(key);
    if (text) return text;
    throw badRecord(`"${this.label(key)}" is missing.`);
  }

  /** One of a set of words, whose case and padding mean nothing. */
  keyword(key: string): string | undefined {
    return this.text(key)?.trim().toLowerCase() || undefined;
  }

  number(key: string): number | undefined {
    return this.read(key, "a number", (value) => typeof value === "number");
  }

  flag(key: string): boolean | undefined {
    return this.read(key, "true or false", (value) => typeof value === "boolean");
  }

  list(key: string): unknown[] | undefined {
    return this.read(key, "a list", Array.isArray);
  }

  texts(key: string): string[] | undefined {
    const isTexts = (value: unknown): value is string[] =>
      Array.isArray(value) && value.every(isText);
    return this.read(key, "a list of texts", isTexts)?.map((text) => text.toWellFormed());
  }

  choice<Choice extends string>(key: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.keyword(key);
    if (text === undefined) return undefined;
    const choice = choices.find((each) => each.toLowerCase() === text);
    return choice ?? this.refuse(key, `one of ${choices.join(", ")}`);
  }

  /** Milliseconds since 1970. A time with no zone is in UTC, so every machine reads it alike. */
  time(key: string): number | undefined {
    const text = this.text(key);
    // Go writes a time that was never set as the year 1.
    if (text === undefined || text === "0001-01-01T00:00:00Z") return undefined;
    const [, year, month, day, clock = "00:00", zone = "Z"] = TIME.exec(text) ?? [];
    const time = Date.parse(`${year}-${month}-${day}T${clock}${zone}`);
    // Date.parse takes 30 February for a day in March.
    const dayExists = Number(day) <= 28 || new Date(`${year}-${month}-${day}`).getUTCDate() > 28;
    if (year && dayExists && time >= 0) return time;
    return this.refuse(key, "a time from 1970 on, such as 2026-01-31T09:30:00Z");
  }

  refuse(key: string, expected: string): never {
    throw mismatch(`"${this.label(key)}"`, expected, this.record[key]);
  }

  /** Counts the fields that hold something and were not read. */
  countRest(leftOut: Tally): void {
    for (const key in this.record) {
      if (this.asked.includes(key) || !this.has(key) || this.record[key] === "") continue;
      leftOut.add(`field ${oneLine(this.label(key), 60)}`);
    }
  }

  private label(key: string): string {
    return this.path ? `${this.path}.${key}` : key;
  }

  private read<T>(key: string, expected: string, fits: (value: unknown) => value is T) {
    const value = this.record[key];
    if (value === undefined || value === null) return undefined;
    this.asked.push(key);
    return fits(value) ? value : this.refuse(key, expected);
  }
}

const isText = (value: unknown): value is string => typeof value === "string";

function mismatch(what: string, expected: string, value: unknown) {
  // Only two levels are shown, since a value may be nested too deep to print.
  const flat = (item: unknown) => (typeof item === "object" && item !== null ? "…" : item);
  const shown = Array.isArray(value) ? value.slice(0, 8).map(flat) : value;
  const got = isObject(shown) ? "an object" : oneLine(JSON.stringify(shown), 60);
  return badRecord(`${what} must be ${expected}; got ${got}.`);
}
