import { Settings } from "../../config/settings.ts";
import { findTarget } from "../../config/target.ts";
import { checkPrePush, checkPreReceive } from "../../gate/hook-check.ts";
import { guardedBranch } from "../../gate/hooks.ts";
import { defineVerb } from "../define.ts";

export default defineVerb({
  summary: "Check a push; this is what the hooks call",
  details:
    "Exit 0, or 8 with the reason. Call it from a hook of your own where `hooks install` cannot be used.",
  examples: [
    "hooks check pre-push --remote origin --updates -",
    "hooks check pre-receive --updates -",
  ],
  input: {
    hook: {
      type: "string",
      positional: true,
      required: true,
      choices: ["pre-push", "pre-receive"],
      help: "the hook whose input this is",
    },
    updates: {
      type: "prose",
      required: true,
      limit: "import",
      help: "the lines that git gave the hook",
    },
    remote: { type: "string", help: "pre-push's first argument" },
  },

  async run(context, { hook, updates, remote = "" }) {
    const { repo } = context;
    const [settings, { objects }] = await Promise.all([
      context.settings(),
      context.store.database(),
    ]);
    const withFallback = new Settings([
      ["mu.target", guardedBranch(repo) ?? ""],
      ...settings.entries,
    ]);
    const target = await findTarget(repo, withFallback);
    const place = { repo, objects, settings };
    if (hook === "pre-push") await checkPrePush(place, target, remote, updates);
    else await checkPreReceive(place, target.branch, updates);
    return { allowed: true };
  },

  text: () => false,
});
