import type { VerbGroup } from "../define.ts";

export const driveVerbs = {
  run: () => import("./run.ts"),
  dispatch: () => import("./dispatch.ts"),
  "task brief": () => import("./brief.ts"),
  "workstream ceiling": () => import("./ceiling.ts"),
} satisfies VerbGroup;
