import type { VerbGroup } from "../define.ts";

export const shareVerbs = {} satisfies VerbGroup;
