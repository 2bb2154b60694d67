import type { Context } from "../flows/context.ts";
import { knownNames, type NameKind } from "../flows/known-names.ts";
import { MuError } from "../model/errors.ts";
import { closest } from "../model/suggest.ts";
import type { Fields } from "./define.ts";

const MISSING: Record<string, NameKind> = {
  task_not_found: "task",
  agent_not_found: "agent",
  workspace_not_found: "agent",
  workstream_not_found: "workstream",
  gate_not_found: "gate",
};

interface Typed {
  name: string;
  workstream: string | undefined;
}

/** The error, with the name that was probably meant if it is about one that does not exist. */
export async function withSuggestion(
  error: MuError,
  context: Context,
  fields: Fields,
  input: Record<string, unknown>,
): Promise<MuError> {
  const kind = MISSING[error.code];
  if (!kind) return error;
  const mentioned = new Set(error.message.match(/[\w.-]*[\w-]/g));
  const typed = typedNames(kind, fields, input);
  if (kind === "workstream" && context.env.MU_WORKSTREAM)
    typed.push({ name: context.env.MU_WORKSTREAM, workstream: undefined });
  for (const { name, workstream } of typed.filter(({ name }) => mentioned.has(name))) {
    const known = await knownNames(context, kind, workstream).catch((): string[] => []);
    if (known.includes(name)) continue;
    const guess = closest(name, known);
    if (!guess) break;
    const { exitCode, code, message, nextSteps } = error;
    return new MuError(exitCode, code, `${message} Did you mean ${guess}?`, nextSteps);
  }
  return error;
}

function typedNames(kind: NameKind, fields: Fields, input: Record<string, unknown>): Typed[] {
  const all = Object.entries(fields).flatMap(([key, { names }]) =>
    names && names !== "file"
      ? [input[key] ?? []].flat().map((text) => {
          const [name = "", workstream] = `${text}`.split("/").reverse();
          return { kind: names, name, workstream };
        })
      : [],
  );
  // In `task block app/a --by b`, b is in app.
  const implied = (input.workstream as string | undefined) ?? all[0]?.workstream;
  return all.flatMap((each): Typed | [] => {
    if (each.kind === kind) return { name: each.name, workstream: each.workstream ?? implied };
    return kind === "workstream" && each.workstream
      ? { name: each.workstream, workstream: undefined }
      : [];
  });
}
