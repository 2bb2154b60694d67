import { usageError } from "../model/errors.ts";
import { readProse } from "../system/stdin.ts";
import type { Field, Verb } from "../verbs/define.ts";

/** No argument can hold a NUL, so it can mark prose that would be taken for a flag: "- a list". */
const PROSE_MARK = "\0";
const LOOKS_LIKE_A_FLAG = /^-+[^\s=]*\s/;

/** The verb's raw input, or undefined if help was asked for. */
export async function parseArguments(
  name: string,
  verb: Verb,
  argv: readonly string[],
): Promise<Record<string, unknown> | undefined> {
  const fields = Object.entries(verb.input);
  const positionals = fields.filter(([, field]) => field.positional);
  const marked = argv.map((arg) => (LOOKS_LIKE_A_FLAG.test(arg) ? PROSE_MARK + arg : arg));
  const words = marked.filter((arg) => arg !== "--json");
  // Loading commander takes a tenth of a read's own time, and a few plain words need no parser.
  const isPlain = words.length <= positionals.length && words.every((word) => word[0] !== "-");
  const { flags, values } = isPlain
    ? { flags: {}, values: words }
    : (await import("./flags.ts")).parseFlags(name, fields, marked);

  const { help, json: _json, ...raw }: Record<string, unknown> = flags;
  if (help) return undefined;
  for (const [i, [key]] of positionals.entries()) raw[key] = values[i];
  if (fields.filter(([key, { type }]) => type === "prose" && raw[key] === "-").length > 1) {
    throw usageError("usage", "Only one value can be read from stdin with '-'.");
  }
  for (const [key, field] of fields) raw[key] = finish(field, raw[key]);
  return raw;
}

function finish(field: Field, value: unknown): unknown {
  if (field.type === "prose" && value === "-") return readProse(field.limit ?? "note");
  if (Array.isArray(value))
    return value.length ? value.map((item) => finish(field, item)) : undefined;
  return typeof value === "string" ? value.replace(PROSE_MARK, "") : value;
}
