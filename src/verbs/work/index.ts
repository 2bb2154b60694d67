import type { VerbGroup } from "../define.ts";

export const workVerbs = {
  "workspace create": () => import("./create.ts"),
  "workspace path": () => import("./path.ts"),
  "workspace list": () => import("./list.ts"),
  "workspace commits": () => import("./commits.ts"),
  "workspace refresh": () => import("./refresh.ts"),
  "workspace free": () => import("./free.ts"),
} satisfies VerbGroup;
