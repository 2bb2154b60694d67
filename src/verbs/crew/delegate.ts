import { delegate } from "../../flows/crew/delegate.ts";
import { step } from "../../model/command.ts";
import { fullName } from "../../model/lookup.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { nextLine } from "../views/layout.ts";
import { cliFields } from "./cli-fields.ts";
import { answerExit, answerView } from "./wait.ts";

export default defineVerb({
  summary: "Put one question to a fresh agent, and print its answer",
  details:
    "The agent lives in `scratch` and starts here. A clean finish closes its pane; a crash, a timeout or an API error keeps it. The exit codes are those of `agent wait`.",
  examples: [`delegate "Does the cache survive a restart?" --record cache`],
  input: {
    text: {
      type: "prose",
      positional: true,
      required: true,
      limit: "prompt",
      help: "the question",
    },
    record: {
      type: "string",
      placeholder: "task",
      names: "task",
      help: "put the answer's VERDICT: block on this task",
    },
    keep: { type: "flag", help: "keep its pane" },
    name: { type: "string", placeholder: "name", help: "the agent's name" },
    timeout: { type: "duration", default: 600, help: "how long to wait; 0 is for ever" },
    ...cliFields,
    workstream,
  },

  async run(context, input) {
    const done = await delegate(context, { ...input, timeoutMs: input.timeout * 1000 });
    return { ...answerView(done), kept: done.kept, verdict: done.verdict, recorded: done.recorded };
  },

  text: (done) => [
    done.outcome !== "done" && `${done.name}: ${done.outcome}`,
    done.lastError ?? done.lastText,
    done.kept && nextLine(step("see its pane", "agent read", fullName(done, done))),
  ],

  exitCode: (done) => answerExit([done]),
});
