import { SIGNALS, signalHook, signalState } from "../../flows/crew/signal.ts";
import { failure, messageOf, usageError } from "../../model/errors.ts";
import { readBounded } from "../../system/stdin.ts";
import { defineVerb } from "../define.ts";

export default defineVerb({
  summary: "Report your own state, as an agent",
  details:
    "For a command other than pi, Claude Code and Codex. Say ready at the start and after /clear, busy on taking each prompt, and needs_input with the answer when the run ends.",
  examples: ["agent signal busy", `agent signal needs_input --text "All tests pass"`],
  input: {
    state: { type: "string", positional: true, choices: SIGNALS, help: SIGNALS.join(", ") },
    text: { type: "prose", limit: "note", help: "with needs_input: the answer" },
    error: { type: "prose", limit: "note", help: "with needs_input: why the run failed" },
    hook: { type: "flag", help: "read a Claude Code or Codex hook event from stdin" },
  },

  async run(context, input) {
    if (input.hook && context.feedback.hasStdin) {
      // Exit 2 from a hook would block the agent's prompt or tool call.
      const reason = await signalHook(context, `${readBounded(0, "import")}`).catch((error) => {
        throw failure("hook_failed", messageOf(error));
      });
      return reason ? { decision: "block", reason } : {};
    }
    if (!input.state) throw usageError("usage", `Give a state: ${SIGNALS.join(", ")}.`);
    const { state, runs } = await signalState(context, input.state, input);
    return { state, runs };
  },

  text: (result) => "decision" in result && JSON.stringify(result),
});
