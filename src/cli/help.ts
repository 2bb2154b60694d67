import { step } from "../model/command.ts";
import { usageError } from "../model/errors.ts";
import { closest } from "../model/suggest.ts";
import type { Field, Frame, Lines, Verb } from "../verbs/define.ts";
import { indent, table } from "../verbs/views/layout.ts";
import { COMMAND_NAMES, COMMAND_SECTIONS, loadCommand } from "./commands.ts";
import { argumentSyntax, flagSyntax } from "./syntax.ts";

/** Help for a verb, for a group such as `task`, or for everything. */
export async function helpFor(name: string, rest: readonly string[]): Promise<Frame> {
  const isValue = (i: number) => ["-w", "--workstream"].includes(rest[i - 1] ?? "");
  const words = rest.filter((word, i) => !word.startsWith("-") && !isValue(i));
  const topic = name === "help" ? words.join(" ").replace(/^help$/, "") : name;
  const verb = await loadCommand(topic);
  if (verb) return { json: describe(topic, verb), text: verbHelp(topic, verb) };

  const names = COMMAND_NAMES.filter((each) => !topic || each.startsWith(`${topic} `));
  if (names.length > 0) return overview(names);
  const guess = guessVerb(topic);
  throw usageError(
    "unknown_verb",
    `${JSON.stringify(topic)} is not a git mu verb.${guess ? ` Did you mean "${guess}"?` : ""}`,
    step("see the verbs", `help ${guess ?? groupOf(topic)}`.trim()),
  );
}

const groupOf = (topic: string) =>
  COMMAND_NAMES.find((name) => name.startsWith(`${topic.split(" ")[0]} `))?.split(" ")[0] ?? "";

/** The second word may be an argument, as in `lnad parser`, or the group may be missing. */
function guessVerb(topic: string): string | undefined {
  const [first = "", second] = topic.split(" ");
  const firstWords = [...new Set(COMMAND_NAMES.map((name) => name.split(" ")[0] ?? "")), "help"];
  const inGroup = COMMAND_NAMES.filter((name) => name.endsWith(` ${first}`));
  if (inGroup.length > 0 && !firstWords.includes(first))
    return inGroup.find((name) => name.startsWith("task ")) ?? inGroup[0];
  const group = closest(first, firstWords);
  const verbs = COMMAND_NAMES.flatMap(
    (name) => (name.startsWith(`${group} `) && name.split(" ")[1]) || [],
  );
  const verb = second && closest(second, verbs);
  if (verb) return `${group} ${verb}`;
  return group === first ? undefined : group;
}

function describe(name: string, verb: Verb) {
  const { summary, details, examples, input } = verb;
  const section = Object.entries(COMMAND_SECTIONS).find(([, group]) => name in group)?.[0];
  const fields = fieldRows(verb);
  return { name, section, usage: usage(name, verb), summary, details, examples, input, fields };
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

function usage(name: string, { input }: Verb): string {
  const parts = Object.entries(input).flatMap(([key, field]) => {
    if (field.positional) return argumentSyntax(key, field);
    return field.required ? flagSyntax(key, field).replace(/^-\w, /, "") : [];
  });
  return ["git mu", name, ...parts, "[options]"].join(" ");
}

function fieldRows({ input }: Verb): [syntax: string, help: string][] {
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
