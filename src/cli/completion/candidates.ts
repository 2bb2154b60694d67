import { Context, closeSession, openSession } from "../../flows/context.ts";
import { knownNames, type NameKind } from "../../flows/known-names.ts";
import { checkName } from "../../model/names.ts";
import { oneLine, printable } from "../../model/text.ts";
import type { Environment } from "../../system/paths.ts";
import type { Field, Verb } from "../../verbs/define.ts";
import { workstream as workstreamFlag } from "../../verbs/fields.ts";
import { kebab } from "../../verbs/input.ts";
import { COMMAND_NAMES, loadCommand } from "../commands.ts";
import { splitVerb } from "../split-verb.ts";
import { type Line, parseLine } from "./line.ts";

type Candidate = [word: string, description?: string];

/** Tells the script to let the shell complete a path. */
const FILES = ":files";
const MOST_NAMES = 1000;
/** An owner's name may come from another clone, and the shell types it in as it is. */
const SAFE_WORD = /^[\w./-]+$/;

/** What could stand at the end of a command: a word a line, with any description after a tab. */
export async function complete(text: string, cwd: string, env: Environment): Promise<string[]> {
  // In the middle of a command is no place for an error.
  const found = await candidates(parseLine(text, cwd), env).catch(() => []);
  return found.map(([word, about]) => (about ? `${word}\t${printable(oneLine(about))}` : word));
}

const matching = (partial: string, all: Candidate[]) =>
  all.filter(([word]) => word.startsWith(partial));

async function candidates(line: Line, env: Environment): Promise<Candidate[]> {
  const { words, partial } = line;
  if (words[0] === "help") return verbsAfter(words.slice(1).join(" "), partial);
  const split = splitVerb(words);
  const verb = await loadCommand(split.name);
  const fields: [string, Field][] = Object.entries(verb?.input ?? { workstream: workstreamFlag });
  const flags = new Map(fields.flatMap(([key, field]) => spellings(key, field)));
  const { pending, positionals, workstream, flagsEnded } = scan(split.rest, flags);
  const values = (field: Field | undefined, typed: string) =>
    field ? valuesOf(field, partial.slice(0, partial.length - typed.length), typed, names) : [];
  const inferred = positionals[0]?.includes("/") ? positionals[0].split("/")[0] : undefined;
  const names = (kind: NameKind, typed: string) =>
    namesOf(kind, typed, workstream ?? inferred, line.cwd, env);

  if (pending) return values(pending, partial);
  if (partial.startsWith("-") && !flagsEnded) {
    const [, flag, value] = /^(--[^=]+)=(.*)$/.exec(partial) ?? [];
    return flag ? values(flags.get(flag), value ?? "") : matching(partial, flagsOf(flags));
  }
  if (!verb) return verbsAfter(split.name, partial);
  const slots = fields.map(([, field]) => field).filter(({ positional }) => positional);
  const last = slots.at(-1);
  const slot = slots[positionals.length] ?? (last?.type === "list" ? last : undefined);
  if (slot) return (await values(slot, partial)).filter(([word]) => !positionals.includes(word));
  return matching(partial, flagsOf(flags));
}

function spellings(key: string, field: Field): [string, Field][] {
  if (field.positional) return [];
  const long: [string, Field] = [`--${kebab(key)}`, field];
  return field.short ? [long, [`-${field.short}`, field]] : [long];
}

function flagsOf(flags: Map<string, Field>): Candidate[] {
  const long = [...flags].filter(([flag]) => flag.startsWith("--"));
  return [
    ...long.map(([flag, { help }]): Candidate => [flag, help]),
    ["--json", "print one JSON document"],
  ];
}

/** What the words after the verb have settled, and the flag that still waits for its value. */
function scan(words: string[], flags: Map<string, Field>) {
  const positionals: string[] = [];
  let pending: Field | undefined;
  let workstream: string | undefined;
  let flagsEnded = false;
  for (const word of words) {
    if (pending) {
      if (pending.names === "workstream") workstream = word;
      pending = undefined;
    } else if (flagsEnded || !/^-./.test(word)) positionals.push(word);
    else if (word === "--") flagsEnded = true;
    else if (word.startsWith("--workstream=")) workstream = word.split("=")[1];
    else if (flags.get(word)?.type !== "flag") pending = flags.get(word);
  }
  return { pending, positionals, workstream, flagsEnded };
}

async function verbsAfter(group: string, partial: string): Promise<Candidate[]> {
  const prefix = group && `${group} `;
  const names = COMMAND_NAMES.filter((name) => name.startsWith(prefix + partial));
  const words = new Set(names.map((name) => name.slice(prefix.length).split(" ")[0] ?? ""));
  const describe = async (word: string): Promise<Candidate> => {
    const verb: Verb | undefined = await loadCommand(prefix + word);
    const inGroup = names.flatMap(
      (name) => (name.startsWith(`${word} `) && name.split(" ")[1]) || [],
    );
    return [word, verb?.summary ?? oneLine(inGroup.join(", "), 60)];
  };
  const help = group ? [] : matching(partial, [["help", "Explain a verb, or list them all"]]);
  return [...(await Promise.all([...words].map(describe))), ...help];
}

async function valuesOf(
  field: Field,
  flag: string,
  typed: string,
  names: (kind: NameKind, typed: string) => Promise<string[]>,
): Promise<Candidate[]> {
  if (field.names === "file") return [[FILES]];
  const start = field.type === "list" ? typed.lastIndexOf(",") + 1 : 0;
  const item = typed.slice(start);
  const all = field.choices ?? (field.names ? await names(field.names, item) : []);
  const found = all.filter((word) => word.startsWith(item) && SAFE_WORD.test(word)).sort();
  // The last one stays, so that the shell finds the same common prefix as in all of them.
  found.splice(MOST_NAMES - 1, found.length - MOST_NAMES);
  return found.map((word) => [flag + typed.slice(0, start) + word]);
}

async function namesOf(
  kind: NameKind,
  typed: string,
  workstream: string | undefined,
  cwd: string,
  env: Environment,
): Promise<string[]> {
  const session = await openSession(cwd, env);
  const context = new Context(session, { warn() {}, progress() {} });
  try {
    if (kind === "workstream" || kind === "gate") return await knownNames(context, kind, undefined);
    if (typed.includes("/")) {
      const named = checkName("workstream", typed.slice(0, typed.indexOf("/")));
      return (await knownNames(context, kind, named)).map((name) => `${named}/${name}`);
    }
    const near = await knownNames(context, kind, workstream).catch(() => undefined);
    if (near && (typed === "" || near.some((name) => name.startsWith(typed)))) return near;
    return (await knownNames(context, "workstream", undefined)).map((name) => `${name}/`);
  } finally {
    await closeSession(session);
  }
}
