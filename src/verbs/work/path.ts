import { requireWorkspace } from "../../flows/workspace/find.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { workspaceView } from "../views/workspace.ts";
import { ownAgent } from "./own-agent.ts";

export default defineVerb({
  summary: "Print the path of an agent's workspace",
  examples: ["workspace path worker-1"],
  input: { agent: ownAgent, workstream },
  run: async (context, input) => workspaceView(await requireWorkspace(context, input)),
  text: ({ path }) => path,
});
