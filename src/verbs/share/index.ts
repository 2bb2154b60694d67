import type { VerbGroup } from "../define.ts";

export const shareVerbs = {
  sync: () => import("./sync.ts"),
  conflicts: () => import("./conflicts.ts"),
} satisfies VerbGroup;
