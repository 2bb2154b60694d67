import { uninstallHooks } from "../../gate/hooks.ts";
import { defineVerb } from "../define.ts";

export default defineVerb({
  summary: "Remove git mu's hooks, leaving yours as they were",
  examples: ["hooks uninstall"],
  input: {},
  run: async ({ repo }) => ({ removed: await uninstallHooks(repo) }),
  text: ({ removed }) => (removed ? "Removed the hooks." : "No hooks were installed."),
});
