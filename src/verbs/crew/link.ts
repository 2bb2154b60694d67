import { link } from "../../crew/link.ts";
import { defineVerb } from "../define.ts";
import { indent } from "../views/layout.ts";

export default defineVerb({
  summary: "Teach your own agent CLI to use git mu",
  details:
    "It installs the skill, with the extension for pi or an MCP entry for the others. Spawned agents need none of this.",
  examples: ["link claude", "link pi --remove"],
  input: {
    cli: {
      type: "string",
      positional: true,
      required: true,
      choices: ["pi", "claude", "codex"],
      help: "pi, claude or codex",
    },
    remove: { type: "flag", help: "take it all away again" },
  },

  async run(context, { cli, remove }) {
    return {
      cli,
      linked: !remove,
      parts: await link(context.env, cli, remove, (message) => context.feedback.warn(message)),
    };
  },

  text: ({ cli, linked, parts }) =>
    parts.length === 0
      ? `${cli} was not linked.`
      : [linked ? "Installed" : "Removed", indent(parts)],
});
