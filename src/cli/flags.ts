import { Command, CommanderError, Option } from "commander";
import { step } from "../model/command.ts";
import { usageError } from "../model/errors.ts";
import type { Field } from "../verbs/define.ts";
import { kebab } from "../verbs/input.ts";
import { argumentSyntax, flagSyntax } from "./syntax.ts";

/** The flags by their keys, and the arguments in order. */
export function parseFlags(name: string, fields: [string, Field][], argv: readonly string[]) {
  const parse = (known: typeof fields) => commandOf(name, known).parse(argv, { from: "user" });
  let command: Command;
  try {
    // Declaring a flag costs time, so the others are declared only to explain a mistake.
    command = parse(fields.filter(([key, field]) => field.positional || mayUse(argv, key, field)));
  } catch {
    command = explained(name, () => parse(fields));
  }
  return { flags: command.opts<Record<string, unknown>>(), values: command.processedArgs };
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
