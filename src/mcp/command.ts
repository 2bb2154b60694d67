import { checkName } from "../model/names.ts";
import { defineVerb } from "../verbs/define.ts";
import { workstream } from "../verbs/fields.ts";

export default defineVerb({
  summary: "Serve the main verbs as MCP tools, on stdin and stdout",
  details:
    "An MCP client starts it, in the repository. For Claude Code: claude mcp add mu -- git mu mcp",
  examples: ["mcp", "mcp -w auth"],
  input: { workstream: { ...workstream, help: "the workstream of calls that name none" } },

  async run({ session: { cwd, env } }, input) {
    const chosen = input.workstream && { MU_WORKSTREAM: checkName("workstream", input.workstream) };
    const { serve } = await import("./server.ts");
    await serve(cwd, { ...env, ...chosen });
  },

  text: () => false,
});
