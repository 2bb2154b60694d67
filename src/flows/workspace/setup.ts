import { readMuconfig, workspaceSettings } from "../../config/muconfig.ts";
import { step } from "../../model/command.ts";
import { failure } from "../../model/errors.ts";
import { lastLines } from "../../system/output.ts";
import { saveWorkspace, type Workspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import { prepareWorktree } from "./prepare-worktree.ts";

/** Runs `setup` unless it has run on this tree. */
export async function setUp(
  context: Context,
  workspace: Workspace,
  commit: string,
): Promise<Workspace> {
  const { objects } = await context.store.database();
  const { tree } = await objects.commit(commit);
  const { agent, workstream, path } = workspace;
  const muconfig = await readMuconfig(context.repo, objects, commit);
  const settings = workspaceSettings(muconfig, await context.settings());
  const wanted = workspace.preparedTree === tree ? { ...settings, setup: undefined } : settings;
  const variables = { MU_AGENT_NAME: agent, MU_WORKSTREAM: workstream };
  const { slot, port, failedSetup } = await prepareWorktree(context, path, wanted, variables);
  const preparedTree = failedSetup ? null : tree;
  const prepared = saveWorkspace(context.repo, { ...workspace, slot, port, preparedTree });
  if (!failedSetup) return prepared;
  const cause = failedSetup.timedOut ? "timed out" : `exited ${failedSetup.exitCode}`;
  throw failure(
    "setup_failed",
    `Setup (${settings.setup}) ${cause} in ${path}:\n${lastLines(failedSetup.tail)}`,
    step("run it again", "workspace refresh", `${workstream}/${agent}`),
  );
}
