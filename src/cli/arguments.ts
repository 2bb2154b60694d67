import { Command, CommanderError, Option } from "commander";
import { step } from "../model/command.ts";
import { usageError } from "../model/errors.ts";
import { readProse } from "../system/stdin.ts";
import type { Field, Verb } from "../verbs/define.ts";
import { kebab } from "../verbs/input.ts";

export function flagSyntax(key: string, field: Field): string {
  const value = field.type === "flag" ? "" : ` <${field.placeholder ?? PLACEHOLDERS[field.type]}>`;
  return `${field.short ? `-${field.short}, ` : ""}--${kebab(key)}${value}`;
}

export function argumentSyntax(key: string, field: Field): string {
  const name = `${kebab(key)}${field.type === "list" ? "..." : ""}`;
  return field.required ? `<${name}>` : `[${name}]`;
}

const PLACEHOLDERS = {
  string: "value",
  prose: "text",
  count: "n",
  number: "n",
  duration: "duration",
  list: "a,b",
};

/** No argument can hold a NUL, so it can mark prose that would be taken for a flag: "- a list". */
const PROSE_MARK = "\0";
const LOOKS_LIKE_A_FLAG = /^-+[^\s=]*\s/;

/** The verb's raw input, or undefined if help was asked for. */
export function parseArguments(
  name: string,
  verb: Verb,
  argv: readonly string[],
): Record<string, unknown> | undefined {
  const fields = Object.entries(verb.input);
  const positionals = fields.filter(([, field]) => field.positional);
  const marked = argv.map((arg) => (LOOKS_LIKE_A_FLAG.test(arg) ? PROSE_MARK + arg : arg));
  const parse = (known: typeof fields) => commandOf(name, known).parse(marked, { from: "user" });
  let command: Command;
  try {
    // Declaring a flag costs time, so the others are declared only to explain a mistake.
    command = parse(fields.filter(([key, field]) => field.positional || mayUse(argv, key, field)));
  } catch {
    command = explained(name, () => parse(fields));
  }

  const { help, json: _json, ...raw } = command.opts<Record<string, unknown>>();
  if (help) return undefined;
  for (const [i, [key]] of positionals.entries()) raw[key] = command.processedArgs[i];
  if (fields.filter(([key, { type }]) => type === "prose" && raw[key] === "-").length > 1) {
    throw usageError("usage", "Only one value can be read from stdin with '-'.");
  }
  for (const [key, field] of fields) raw[key] = finish(field, raw[key]);
  return raw;
}

function mayUse(argv: readonly string[], key: string, { short }: Field): boolean {
  const flags = argv.filter((arg) => arg.startsWith("-"));
  return flags.some((flag) =>
    flag[1] === "-" ? flag.includes(kebab(key)) : short && flag.includes(short),
  );
}

function commandOf(name: string, fields: [string, Field][]): Command {
  const command = new Command(name)
    .helpOption(false)
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .option("-h, --help")
    .option("--json");
  for (const [key, field] of fields) {
    if (field.positional) command.argument(argumentSyntax(key, { ...field, required: false }));
    else command.addOption(toOption(key, field));
  }
  return command;
}

function explained(name: string, parse: () => Command): Command {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const message = error.message.replace(/^error: (.)/, (_, first) => first.toUpperCase());
    throw usageError("usage", message.replace("\n", " "), step("see its usage", `help ${name}`));
  }
}

function toOption(key: string, field: Field): Option {
  const option = new Option(flagSyntax(key, field));
  if (field.type !== "list") return option;
  return option.argParser((value, earlier: string[] = []) => [...earlier, value]);
}

function finish(field: Field, value: unknown): unknown {
  if (field.type === "prose" && value === "-") return readProse(field.limit ?? "note");
  if (Array.isArray(value))
    return value.length ? value.map((item) => finish(field, item)) : undefined;
  return typeof value === "string" ? value.replace(PROSE_MARK, "") : value;
}
