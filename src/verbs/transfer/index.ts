import type { VerbGroup } from "../define.ts";

export const transferVerbs = {
  "task import": () => import("./import.ts"),
  "task export": () => import("./export.ts"),
} satisfies VerbGroup;
