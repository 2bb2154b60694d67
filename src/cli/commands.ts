import { SECTIONS } from "../verbs/catalog.ts";
import type { Verb, VerbGroup } from "../verbs/define.ts";

/** Commands that start another face. They are not verbs of the catalog, which knows no face. */
const FACES = {
  board: () => import("../board/command.ts"),
  mcp: () => import("../mcp/command.ts"),
  completion: () => import("./completion/command.ts"),
} satisfies VerbGroup;

/** All that the command line offers, under the heading that help gives it. */
export const COMMAND_SECTIONS: Record<string, VerbGroup> = { ...SECTIONS, "Other ways in": FACES };

const LOADERS: VerbGroup = Object.assign({}, ...Object.values(COMMAND_SECTIONS));

export const COMMAND_NAMES = Object.keys(LOADERS);

export async function loadCommand(name: string): Promise<Verb | undefined> {
  return Object.hasOwn(LOADERS, name) ? (await LOADERS[name]?.())?.default : undefined;
}
