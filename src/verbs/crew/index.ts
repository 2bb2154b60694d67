import type { VerbGroup } from "../define.ts";

export const crewVerbs = {
  "agent spawn": () => import("./spawn.ts"),
  "agent send": () => import("./send.ts"),
  "agent wait": () => import("./wait.ts"),
  "agent list": () => import("./list.ts"),
  "agent read": () => import("./read.ts"),
  "agent attach": () => import("./attach.ts"),
  "agent abort": () => import("./abort.ts"),
  "agent kick": () => import("./kick.ts"),
  "agent close": () => import("./close.ts"),
  "agent resume": () => import("./resume.ts"),
  "agent signal": () => import("./signal.ts"),
  me: () => import("./me.ts"),
  delegate: () => import("./delegate.ts"),
  link: () => import("./link.ts"),
} satisfies VerbGroup;
