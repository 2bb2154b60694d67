import { guardTarget } from "../../flows/ship/init.ts";
import { isHookActive } from "../../gate/hooks.ts";
import { shellStep, step } from "../../model/command.ts";
import { failure, usageError } from "../../model/errors.ts";
import { defineVerb } from "../define.ts";

export default defineVerb({
  summary: "Install the hook that refuses unverified pushes to the target",
  details: "It runs beside your own hooks, in every worktree. Nothing tracked or global is edited.",
  examples: ["hooks install", "hooks install --server"],
  input: {
    server: {
      type: "flag",
      help: "in a bare repository: install pre-receive, which no client can skip",
    },
  },

  async run(context, { server }) {
    if (server && context.repo.workTree) {
      throw usageError(
        "usage",
        "--server is for a bare repository.",
        step("guard this clone", "hooks install"),
      );
    }
    const hook = server ? "pre-receive" : "pre-push";
    const installed = await guardTarget(context, hook);
    if (await isHookActive(context.repo, hook)) return { hook, ...installed };
    throw failure(
      "hook_inactive",
      `The ${hook} hook is installed, but another setting overrides it here.`,
      shellStep("find it", "git", "config", "--show-origin", "--get-regexp", "hook"),
    );
  },

  text: ({ hook, target }) => `Installed ${hook}, which guards ${target}.`,
});
