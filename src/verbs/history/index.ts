import type { VerbGroup } from "../define.ts";

export const historyVerbs = {
  log: () => import("./log.ts"),
} satisfies VerbGroup;
