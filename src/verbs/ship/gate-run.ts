import { runGates } from "../../flows/ship/gate-run.ts";
import { EXIT } from "../../model/errors.ts";
import { defineVerb } from "../define.ts";
import { judgementText, judgementView } from "./judgement-view.ts";

export default defineVerb({
  summary: "Run the gates on a commit, in a private worktree, and record the result",
  details:
    "Fast gates run first, and the first failure ends the run, with exit 8. Uncommitted changes are left out.",
  examples: ["gate run", "gate run --fast", "gate run origin/main --gate test"],
  input: {
    commit: { type: "string", positional: true, help: "HEAD unless given" },
    gate: { type: "string", placeholder: "name", names: "gate", help: "only this gate" },
    fast: { type: "flag", help: "only the fast gates, as a worker does before closing a task" },
  },
  run: async (context, input) => judgementView(context.repo, await runGates(context, input)),
  text: (view) => (view.gates.length > 0 ? judgementText(view) : "No gate is fast."),
  exitCode: ({ passed }) => (passed ? EXIT.ok : EXIT.gate),
});
