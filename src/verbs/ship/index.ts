import type { VerbGroup } from "../define.ts";

export const shipVerbs = {
  land: () => import("./land.ts"),
  push: () => import("./push.ts"),
  verify: () => import("./verify.ts"),
  "gate run": () => import("./gate-run.ts"),
  "gate list": () => import("./gate-list.ts"),
  "gate prove": () => import("./gate-prove.ts"),
  "task diff": () => import("./task-diff.ts"),
} satisfies VerbGroup;
