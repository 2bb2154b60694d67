import type { VerbGroup } from "../define.ts";

export const shipVerbs = {} satisfies VerbGroup;
