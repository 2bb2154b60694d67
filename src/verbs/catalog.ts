import { crewVerbs } from "./crew/index.ts";
import type { Verb, VerbGroup } from "./define.ts";
import { driveVerbs } from "./drive/index.ts";
import { historyVerbs } from "./history/index.ts";
import { planVerbs } from "./plan/index.ts";
import { setupVerbs } from "./setup/index.ts";
import { shareVerbs } from "./share/index.ts";
import { shipVerbs } from "./ship/index.ts";
import { transferVerbs } from "./transfer/index.ts";
import { workVerbs } from "./work/index.ts";

/** Every verb, under the heading that help gives it. */
export const SECTIONS = {
  "Set-up": setupVerbs,
  Plan: { ...planVerbs, ...transferVerbs },
  Work: workVerbs,
  Drive: driveVerbs,
  Crew: crewVerbs,
  Ship: shipVerbs,
  Share: shareVerbs,
  History: historyVerbs,
} satisfies Record<string, VerbGroup>;

const LOADERS: VerbGroup = Object.assign({}, ...Object.values(SECTIONS));

export const VERB_NAMES = Object.keys(LOADERS);

export async function loadVerb(name: string): Promise<Verb | undefined> {
  return Object.hasOwn(LOADERS, name) ? (await LOADERS[name]?.())?.default : undefined;
}
