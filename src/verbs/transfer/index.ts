import type { VerbGroup } from "../define.ts";

export const transferVerbs = {} satisfies VerbGroup;
