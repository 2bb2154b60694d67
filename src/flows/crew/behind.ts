import { inWorktree } from "../../git/repository.ts";
import { tryGit } from "../../git/run.ts";
import { fullName } from "../../model/lookup.ts";
import { findWorkspace } from "../../workspace/records.ts";
import type { Context } from "../context.ts";
import type { Located } from "../scope.ts";
import { lastSeenTarget } from "../workspace/task-base.ts";

const FAR_BEHIND = 10;

export async function warnIfFarBehind(context: Context, agent: Located): Promise<void> {
  const workspace = findWorkspace(context.repo, agent.workstream, agent.name);
  const tip = workspace && (await lastSeenTarget(context).catch(() => undefined));
  if (!tip || tip === workspace.position?.target) return;
  const place = inWorktree(context.repo, workspace.path);
  const counted = await tryGit(place, ["rev-list", "--count", `HEAD..${tip}`]).catch(
    () => undefined,
  );
  const behind = Number(counted?.stdout);
  if (!(behind >= FAR_BEHIND)) return;
  context.feedback.warn(
    `${agent.name}'s workspace is ${behind} commits behind the target. Mend that with: git mu workspace refresh ${fullName(agent, agent)}`,
  );
}
