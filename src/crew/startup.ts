import type { Environment } from "../system/paths.ts";
import { sleep } from "../system/process.ts";
import { report } from "./activity.ts";
import { cliOf } from "./clis.ts";
import type { Agent } from "./records.ts";
import { inputBox, showsDialog } from "./screen.ts";
import { waitUntil } from "./status.ts";
import { capture } from "./tmux.ts";

export interface Startup {
  outcome: "ready" | "dialog" | "died" | "silent";
  screen: string;
}

const LOOK_MS = 150;
/** How long a program that reports nothing must leave its screen alone to count as started. */
const STILL_MS = 600;
const NO_STATUS_LINE_MS = 15_000;

/** Watches an agent that has not reported yet, until it is plain how its start went. */
export async function awaitStartup(
  env: Environment,
  agent: Agent,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Startup> {
  const deadline = Date.now() + timeoutMs;
  let [last, changedAt] = ["", Date.now()];
  let boxSince: number | undefined;
  const { source } = cliOf(agent);
  for (;;) {
    const status = await waitUntil(agent, ({ state }) => state !== "unknown", LOOK_MS, signal);
    const hasReported = status.state === "needs_input" || status.state === "busy";
    if (hasReported && source !== "hooks") return { outcome: "ready", screen: "" };
    const screen = (agent.pane && (await capture(env, agent.pane, status.dead ? 50 : 0))) ?? "";
    if (status.dead) return { outcome: "died", screen };
    const hasBox = source === "hooks" && inputBox(agent.cli, screen) !== undefined;
    if (status.state === "needs_permission" || (!hasBox && showsDialog(screen)))
      return { outcome: "dialog", screen };
    if (screen !== last) [last, changedAt] = [screen, Date.now()];
    const isStill = screen !== "" && Date.now() - changedAt >= STILL_MS;
    boxSince = hasBox ? (boxSince ?? Date.now()) : undefined;
    // Either CLI may draw its box and then a dialog. Codex fires no event before its first prompt,
    // but adds a status line once it is past its dialogs, unless its user has turned that off.
    const boxMs = boxSince ? Date.now() - boxSince : 0;
    const isCodexReady = /^›.*\n(.*\n)* {2}\S.* · /m.test(screen) || boxMs >= NO_STATUS_LINE_MS;
    if (hasBox && (agent.cli === "codex" ? isCodexReady : hasReported && boxMs >= STILL_MS)) {
      if (!hasReported) await report(agent.directory, { event: "ready" });
      return { outcome: "ready", screen };
    }
    if (Date.now() >= deadline || (isStill && source === "signal"))
      return { outcome: "silent", screen };
    if (hasReported) await sleep(LOOK_MS);
  }
}
