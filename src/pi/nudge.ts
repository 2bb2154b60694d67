import { isSwitchedOff } from "../crew/status.ts";
import type { Environment } from "../system/paths.ts";
import type { Pi } from "./api.ts";
import { mu } from "./command.ts";

/** Has pi carry on, once for each prompt, if `git mu me` has something to remind it of. */
export function attachNudge(pi: Pi, env: Environment): void {
  if (isSwitchedOff(process.env, "MU_NUDGE")) return;
  let nudged = false;
  pi.on("message_start", ({ message }) => {
    if (message.role === "user") nudged = false;
  });
  pi.on("agent_before_settle", async (event, { cwd }) => {
    if (nudged || event.continue || event.outcome !== "completed") return undefined;
    const { result } = await mu<{ nudge: string | null }>(["me"], { cwd, env });
    if (!result?.nudge) return undefined;
    nudged = true;
    const entry = {
      type: "custom_message",
      customType: "git-mu",
      content: result.nudge,
      display: true,
    };
    return { entries: [...event.entries, entry], continue: true };
  });
}
