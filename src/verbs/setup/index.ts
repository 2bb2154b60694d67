import type { VerbGroup } from "../define.ts";

export const setupVerbs = {} satisfies VerbGroup;
