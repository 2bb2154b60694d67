import { step } from "../../model/command.ts";
import { notFound, usageError } from "../../model/errors.ts";
import { findWorkspace, type Workspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { locate } from "../scope.ts";

/** The named agent's workspace, or the caller's own. */
export async function requireWorkspace(
  context: Context,
  input: { agent: string | undefined; workstream: string | undefined },
): Promise<Workspace> {
  const agent = input.agent ?? context.agentName();
  if (agent === undefined) {
    throw usageError(
      "usage",
      "Name an agent, or run this in a workspace.",
      step("see them", "workspace list"),
    );
  }
  const { workstream, name } = await locate(context, "agent", { ...input, name: agent });
  const workspace = findWorkspace(context.repo, workstream, name);
  if (workspace) return workspace;
  throw notFound(
    "workspace_not_found",
    `${name} has no workspace in workstream ${workstream}.`,
    step("make one", "workspace create", `${workstream}/${name}`),
  );
}
