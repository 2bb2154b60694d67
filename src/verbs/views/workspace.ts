import type { Placed } from "../../flows/workspace/workspaces.ts";
import { shellStep } from "../../model/command.ts";
import { someOf } from "../../model/text.ts";
import type { Workspace } from "../../workspace/records.ts";
import type { Lines } from "../define.ts";
import { nextLine } from "./layout.ts";

export function workspaceView({ agent, workstream, path, slot, port, position }: Workspace) {
  return { agent, workstream, path, slot, port, base: position?.base ?? null };
}

export function placedView({ workspace, rescued, conflicts }: Placed) {
  return { ...workspaceView(workspace), rescued, conflicts };
}

export const rescueLine = (ref: string | null): Lines =>
  ref && `Unrecorded work was rescued to ${ref}.`;

export function placedLines(placed: {
  path: string | null;
  rescued: string | null;
  conflicts: string[];
}): Lines {
  const { path, rescued, conflicts } = placed;
  return [
    rescueLine(rescued),
    path !== null &&
      conflicts.length > 0 && [
        `The task's commits conflict with the new base in ${someOf(conflicts)}.`,
        "Resolve them, `git add` them, and run `git cherry-pick --continue`.",
        nextLine(shellStep("see the conflicts", "git", "-C", path, "status")),
      ],
  ];
}
