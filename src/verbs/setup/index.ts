import type { VerbGroup } from "../define.ts";

export const setupVerbs = {
  init: () => import("./init.ts"),
  demo: () => import("./demo.ts"),
  doctor: () => import("./doctor.ts"),
  "hooks install": () => import("./hooks-install.ts"),
  "hooks uninstall": () => import("./hooks-uninstall.ts"),
  "hooks check": () => import("./hooks-check.ts"),
} satisfies VerbGroup;
