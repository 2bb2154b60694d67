import { parseDuration } from "../model/duration.ts";
import { usageError } from "../model/errors.ts";
import { checkSize } from "../model/limits.ts";
import { oneLine } from "../model/text.ts";
import type { Field, Fields, Input } from "./define.ts";

export const kebab = (key: string): string => key.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`);

/** Checks what any face was given, and converts text to the field's type. */
export function parseInput<All extends Fields>(
  fields: All,
  raw: Record<string, unknown>,
): Input<All> {
  refuseStrays(fields, raw);
  const entries = Object.entries(fields).map(([key, field]) => {
    const label = field.positional ? kebab(key).toUpperCase() : `--${kebab(key)}`;
    const value = raw[key] ?? field.default;
    if (value !== undefined) return [key, parseValue(field, value, label)];
    if (field.required) throw usageError("usage", `${label} is required: ${field.help}.`);
    return [key, field.type === "flag" ? false : undefined];
  });
  return Object.fromEntries(entries);
}

export function refuseStrays(fields: Fields, raw: Record<string, unknown>): void {
  const stray = Object.keys(raw).find((key) => !Object.hasOwn(fields, key));
  if (stray)
    throw usageError("usage", `Unknown input ${stray}. Known: ${Object.keys(fields).join(", ")}.`);
}

function parseValue(field: Field, value: unknown, label: string): unknown {
  const refuse = (expected: string, got = value): never => {
    const shown = oneLine(JSON.stringify(got) ?? String(got), 80);
    throw usageError("usage", `${label} must be ${expected}; got ${shown}.`);
  };
  const text = (item: unknown): string => {
    if (typeof item !== "string") return refuse("text", item);
    if (field.limit) checkSize(field.limit, Buffer.byteLength(item));
    if (!field.choices) return item.toWellFormed();
    const choice = field.choices.find((each) => each.toLowerCase() === item.toLowerCase());
    return choice ?? refuse(`one of ${field.choices.join(", ")}`, item);
  };
  const isScalar = typeof value === "string" || typeof value === "number";

  switch (field.type) {
    case "string":
    case "prose":
      return text(value);
    case "flag":
      return typeof value === "boolean" ? value : refuse("true or false");
    case "count":
      return isScalar && /^\d{1,15}$/.test(`${value}`) ? Number(value) : refuse("a whole number");
    case "number":
      return isScalar && /^-?(\d+\.?\d*|\.\d+)$/.test(`${value}`)
        ? Number(value)
        : refuse("a number");
    case "duration":
      return isScalar ? parseDuration(`${value}`, label) : refuse("a duration");
    case "list": {
      const items = [value]
        .flat()
        .flatMap((item) => (typeof item === "string" ? splitList(item) : item));
      return [...new Set(items.map(text))];
    }
  }
}

/** A comma inside braces belongs to a glob, as in `src/*.{ts,js}`. */
function splitList(text: string): string[] {
  const items = text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? [];
  return items.map((item) => item.trim()).filter(Boolean);
}
