import { verify } from "../../flows/ship/verify.ts";
import { whyUnverified } from "../../gate/verify.ts";
import { step } from "../../model/command.ts";
import { EXIT } from "../../model/errors.ts";
import { shortId, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { nextLine } from "../views/layout.ts";

export default defineVerb({
  summary: "Say whether a commit's tree has passed every gate that it needs",
  details: "Exit 0 or 8. It runs no gate. A tree with no gate is not verified.",
  examples: ["verify", "verify HEAD --base HEAD~1 --fetch"],
  input: {
    commit: { type: "string", positional: true, help: "HEAD unless given" },
    base: {
      type: "string",
      placeholder: "commit",
      help: "whose gates it needs besides its own; the target unless given",
    },
    fetch: { type: "flag", help: "fetch the gate records first, as hosted CI must" },
  },

  run: verify,

  text(result) {
    const { commit, verified, gates } = result;
    const names = gates.map(({ name, status }) =>
      status === "retired" ? `${name} (retired)` : name,
    );
    if (verified) return `${shortId(commit)} is verified: ${someOf(names)}.`;
    return [
      `${shortId(commit)} is not verified: ${whyUnverified(result)}.`,
      gates.some(({ status }) => status === "missing") &&
        nextLine(step("gate it", "gate run", shortId(commit))),
    ];
  },

  exitCode: ({ verified }) => (verified ? EXIT.ok : EXIT.gate),
});
