import {
  gatesIn,
  isBadSetting,
  landsOnBranch,
  protectedPaths,
  type Rules,
  requiresReview,
} from "../config/gates.ts";
import { MUCONFIG, workspaceSettings } from "../config/muconfig.ts";
import { Settings } from "../config/settings.ts";
import { isSameGate } from "../model/gate.ts";

/**
 * How a commit loosens or breaks the target's `.muconfig`, if it does. A task that dropped a gate
 * would have to pass it once, and would then let every later task through.
 */
export async function weakening(rules: Rules, commit: string): Promise<string | undefined> {
  const before = await rules.muconfig(rules.tip);
  try {
    const after = await rules.muconfig(commit);
    const loosened = after === before ? undefined : whatIsLoosened(before, after);
    return loosened && `changes ${loosened} in ${MUCONFIG}, which only \`git mu push\` may do`;
  } catch (error) {
    if (isBadSetting(error)) return `breaks ${MUCONFIG}: ${error.message}`;
    throw error;
  }
}

function whatIsLoosened(before: Settings, after: Settings): string | undefined {
  const gates = gatesIn(after, "commit");
  const dropped = gatesIn(before, "target").find(
    (gate) => !gates.some((other) => isSameGate(gate, other) && (other.report || !gate.report)),
  );
  if (dropped) return `gate ${dropped.name}`;
  if (protectedPaths(before).some((glob) => !protectedPaths(after).includes(glob)))
    return "mu.land.protect";
  if (!requiresReview(after) && requiresReview(before)) return "mu.review";
  if (!landsOnBranch(after) && landsOnBranch(before)) return "mu.land";
  // Read only so that a bad value is found now, and not by every command once it has landed.
  workspaceSettings(after, new Settings([]));
  return undefined;
}
