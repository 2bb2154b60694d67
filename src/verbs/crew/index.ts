import type { VerbGroup } from "../define.ts";

export const crewVerbs = {} satisfies VerbGroup;
