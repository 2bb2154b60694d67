import type { VerbGroup } from "../define.ts";

export const historyVerbs = {
  log: () => import("./log.ts"),
  undo: () => import("./undo.ts"),
  "rescue list": () => import("./rescue-list.ts"),
  "rescue restore": () => import("./rescue-restore.ts"),
  "rescue drop": () => import("./rescue-drop.ts"),
  "db backup": () => import("./db-backup.ts"),
  "db restore": () => import("./db-restore.ts"),
  "db compact": () => import("./db-compact.ts"),
  "db forget": () => import("./db-forget.ts"),
  rebuild: () => import("./rebuild.ts"),
} satisfies VerbGroup;
