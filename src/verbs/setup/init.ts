import { MUCONFIG } from "../../config/muconfig.ts";
import { initialize } from "../../flows/ship/init.ts";
import { step } from "../../model/command.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { indent, nextLine } from "../views/layout.ts";

const COMMIT = `git add -f :/${MUCONFIG} && git commit -m "Gate the target" :/${MUCONFIG}`;

export default defineVerb({
  summary: "Set this clone up: pin the target, install the hook, and write a gate",
  details:
    "Safe to repeat. Set-up is inferred from the lockfile. No task or gate record leaves the clone unless you name a remote for it.",
  examples: [
    `init --gate "npm test"`,
    "init --remote origin",
    "init --remote private --gate-remote origin",
  ],
  input: {
    gate: {
      type: "string",
      placeholder: "command",
      help: `the command of the gate named test, for ${MUCONFIG}`,
    },
    setup: {
      type: "string",
      placeholder: "command",
      help: "what makes a new worktree ready, such as npm ci",
    },
    target: { type: "string", placeholder: "branch", help: "the branch that work lands on" },
    remote: {
      type: "string",
      placeholder: "name",
      help: "share tasks and gate records with this remote, and sync",
    },
    gateRemote: {
      type: "string",
      placeholder: "name",
      help: "send gate records, but no tasks, to this remote too",
    },
  },

  run: initialize,

  text({ target, muconfig, uncommitted, gates, targetGates, synced }) {
    const written = Object.entries(muconfig).map(([key, value]) => `${key} = ${value}`);
    const push = step("gate it and push it", "push");
    return [
      `The target is ${target}, and the pre-push hook is installed.`,
      written.length > 0 && [`Wrote ${MUCONFIG}:`, indent(written)],
      synced &&
        `Synced with ${synced.remote}: pulled ${plural(synced.pulled, "op")}, pushed ${synced.pushed}.`,
      uncommitted
        ? [`Next: ${COMMIT}`, nextLine(push)]
        : gates.length === 0
          ? "There is no gate yet, so nothing can land. Give init one with --gate."
          : targetGates.length === 0 && nextLine(push),
    ];
  },
});
