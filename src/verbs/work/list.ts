import { existsSync } from "node:fs";
import { namedWorkstream } from "../../flows/scope.ts";
import { listWorkspaces } from "../../workspace/records.ts";
import { defineVerb } from "../define.ts";
import { workstream } from "../fields.ts";
import { list, table } from "../views/layout.ts";
import { workspaceView } from "../views/workspace.ts";

export default defineVerb({
  summary: "List the workspaces in this clone",
  examples: ["workspace list"],
  input: { all: { type: "flag", help: "in every workstream, even if one is named" }, workstream },

  async run(context, input) {
    const only = input.all ? undefined : namedWorkstream(context, input.workstream);
    const items = [];
    for (const workspace of listWorkspaces(context.repo, only)) {
      const placed = workspace.position?.task;
      const task = placed && (await context.store.read(placed.workstream)).state.task(placed.id);
      items.push({
        ...workspaceView(workspace),
        task: task?.name ?? null,
        missing: !existsSync(workspace.path),
      });
    }
    return list(items);
  },

  text: ({ items }) =>
    items.length === 0
      ? "No workspaces."
      : table(
          items.map(({ workstream, agent, task, port, path, missing }) => [
            `${workstream}/${agent}`,
            task ?? "-",
            `port ${port}`,
            missing ? `${path} (missing)` : path,
          ]),
        ),
});
