import { step } from "../model/command.ts";
import { usageError } from "../model/errors.ts";
import { closest } from "../model/suggest.ts";
import type { Field, Frame, Lines, Verb } from "../verbs/define.ts";
import { indent, table } from "../verbs/views/layout.ts";
import { argumentSyntax, flagSyntax } from "./arguments.ts";
import { COMMAND_NAMES, COMMAND_SECTIONS, loadCommand } from "./commands.ts";

/** Help for a verb, for a group such as `task`, or for everything. */
export async function helpFor(name: string, rest: readonly string[]): Promise<Frame> {
  const words = rest.filter((word) => !word.startsWith("-"));
  const topic = name === "help" ? words.join(" ") : name;
  const verb = await loadCommand(topic);
  if (verb) return { json: describe(topic, verb), text: verbHelp(topic, verb) };

  const names = COMMAND_NAMES.filter((each) => !topic || each.startsWith(`${topic} `));
  const stray = name === "" && rest.find((word) => !["-h", "--help", "--json"].includes(word));
  if (names.length === 0 || stray) {
    const guess =
      closest(topic, COMMAND_NAMES) ?? COMMAND_NAMES.find((each) => each.endsWith(` ${topic}`));
    throw usageError(
      "unknown_verb",
      `${JSON.stringify(stray || topic)} is not a git mu verb.${guess ? ` Did you mean "${guess}"?` : ""}`,
      step("see the verbs", guess ? `help ${guess}` : "help"),
    );
  }
  return overview(names);
}

function describe(name: string, { summary, details, examples, input }: Verb) {
  return { name, summary, details, examples, input };
}

async function overview(names: string[]): Promise<Frame> {
  const items = await Promise.all(
    names.map(async (name) => describe(name, (await loadCommand(name)) as Verb)),
  );
  const sections = Object.entries(COMMAND_SECTIONS).map(([heading, group]) => {
    const rows = items
      .filter(({ name }) => name in group)
      .map(({ name, summary }) => [name, summary]);
    return rows.length > 0 && [heading, indent(table(rows)), ""];
  });
  return {
    json: { items, count: items.length, total: items.length },
    text: [
      "Usage: git mu <verb> [options]",
      "",
      sections,
      "Every verb takes --json. For one verb: git mu help <verb>",
    ],
  };
}

export function usage(name: string, { input }: Verb): string {
  const parts = Object.entries(input).flatMap(([key, field]) => {
    if (field.positional) return argumentSyntax(key, field);
    return field.required ? flagSyntax(key, field).replace(/^-\w, /, "") : [];
  });
  return ["git mu", name, ...parts, "[options]"].join(" ");
}

export function fieldRows({ input }: Verb): [syntax: string, help: string][] {
  return Object.entries(input).map(([key, field]) => [
    field.positional ? argumentSyntax(key, field) : flagSyntax(key, field),
    fieldHelp(field),
  ]);
}

function fieldHelp(field: Field): string {
  const notes = [
    field.choices?.join(", "),
    field.type === "prose" && "- reads stdin",
    field.default !== undefined && `default ${field.default}`,
  ].filter(Boolean);
  return notes.length > 0 ? `${field.help} (${notes.join("; ")})` : field.help;
}

function verbHelp(name: string, verb: Verb): Lines {
  return [
    `Usage: ${usage(name, verb)}`,
    "",
    `${verb.summary}.`,
    verb.details,
    "",
    indent(table([...fieldRows(verb), ["--json", "print one JSON document"]])),
    "",
    "Examples:",
    indent(verb.examples.map((example) => `git mu ${example}`)),
  ];
}
