import type { Environment } from "../system/paths.ts";
import { report } from "./activity.ts";
import { cliOf } from "./clis.ts";
import type { Agent } from "./records.ts";
import { showsDialog } from "./screen.ts";
import { waitUntil } from "./status.ts";
import { capture } from "./tmux.ts";

export interface Startup {
  outcome: "ready" | "dialog" | "died" | "silent";
  screen: string;
}

const LOOK_MS = 150;
/** How long a program that reports nothing must leave its screen alone to count as started. */
const STILL_MS = 600;

/** Watches an agent that has not reported yet, until it is plain how its start went. */
export async function awaitStartup(
  env: Environment,
  agent: Agent,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Startup> {
  const deadline = Date.now() + timeoutMs;
  let [last, changedAt] = ["", Date.now()];
  for (;;) {
    const status = await waitUntil(agent, ({ state }) => state !== "unknown", LOOK_MS, signal);
    if (status.state === "needs_input" || status.state === "busy")
      return { outcome: "ready", screen: "" };
    const screen = (agent.pane && (await capture(env, agent.pane, status.dead ? 50 : 0))) ?? "";
    if (status.dead) return { outcome: "died", screen };
    if (status.state === "needs_permission" || showsDialog(screen))
      return { outcome: "dialog", screen };
    if (screen !== last) [last, changedAt] = [screen, Date.now()];
    const isStill = screen !== "" && Date.now() - changedAt >= STILL_MS;
    if (isStill && agent.cli === "codex" && /^› /m.test(screen)) {
      // Codex fires no event before its first prompt.
      await report(agent.directory, { event: "ready" });
    } else if (Date.now() >= deadline || (isStill && cliOf(agent).source === "signal")) {
      return { outcome: "silent", screen };
    }
  }
}
