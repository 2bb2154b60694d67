import { pushCommit } from "../../flows/ship/push.ts";
import { EXIT } from "../../model/errors.ts";
import { shortId } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { judgementText, judgementView } from "./judgement-view.ts";

export default defineVerb({
  summary: "Gate the current commit, then push exactly it to the target",
  details:
    "A gate that has passed on this tree in this clone is not run again. Exit 8 if a gate fails, 4 if the commit is behind the target.",
  examples: ["push", `push --retire-gate e2e --why "Its service is gone"`],
  input: {
    retireGate: {
      type: "list",
      placeholder: "name",
      names: "gate",
      help: "skip a gate of the target's that this commit removes or changes",
    },
    why: { type: "prose", limit: "note", help: "the reason for that; it is logged" },
  },

  async run(context, input) {
    const { judgement, ...rest } = await pushCommit(context, input);
    return {
      ...judgementView(context.repo, judgement),
      ...rest,
      retired: judgement.failure ? [] : (input.retireGate ?? []),
    };
  },

  text(view) {
    const { passed, pushed, commit, target, retired } = view;
    const outcome = pushed
      ? `Pushed ${shortId(commit)} to ${target}.`
      : `${target} is at ${shortId(commit)} already.`;
    return [
      judgementText(view),
      retired.map((name) => `Retired gate ${name}.`),
      passed ? outcome : "Nothing was pushed.",
    ];
  },

  exitCode: ({ passed }) => (passed ? EXIT.ok : EXIT.gate),
});
