import { usageError } from "../model/errors.ts";
import type { Environment } from "../system/paths.ts";
import { livenessOf } from "../system/process.ts";
import { type Activity, isWorking, readActivity } from "./activity.ts";
import { cliOf } from "./clis.ts";
import { countHeld } from "./held.ts";
import { processTree } from "./programs.ts";
import type { Agent } from "./records.ts";
import { isBareShell } from "./screen.ts";
import { listPanes, type PaneView } from "./tmux.ts";

export interface AgentStatus extends Activity {
  agent: Agent;
  /** Its process has provably ended. A state of `unknown` alone proves nothing. */
  dead: boolean;
  /** Prompts that wait for its run to end. */
  held: number;
  /** Set if tmux was asked, and has it. */
  view?: PaneView;
  /** Its program has left a shell in the pane, so what it last reported no longer holds. */
  inShell?: boolean;
}

const DELEGATE_MAX = 16;
const IDLE_THRESHOLD_MS = 5 * 60_000;

/** From files and the process table alone, so a wait can ask as often as it likes. */
export function quickStatus(agent: Agent): AgentStatus {
  const dead = !!agent.pane && livenessOf(agent.pane.process) === "dead";
  // Before the activity: a held prompt goes only once the run that it starts has been reported.
  const held = countHeld(agent.directory);
  const activity = readActivity(agent.directory);
  return { ...activity, ...(dead && { state: "unknown" }), agent, dead, held };
}

/** Also asks tmux, once for each server that has a living agent. */
export async function observe(env: Environment, agents: readonly Agent[]): Promise<AgentStatus[]> {
  const living = agents.filter(({ pane }) => pane && livenessOf(pane.process) !== "dead");
  const servers = new Set(living.map(({ pane }) => pane?.server ?? null));
  const panes = await Promise.all([...servers].map((server) => listPanes(env, server)));
  const statuses = agents.map(async (agent): Promise<AgentStatus> => {
    const view = panes.flat().find((pane) => pane?.launch === agent.launch);
    if (!view) return { ...quickStatus(agent), state: "unknown" };
    if (view.exited) return { ...quickStatus(agent), state: "unknown", dead: true };
    if (await hasLeftShell(env, agent, view))
      return { ...quickStatus(agent), state: "unknown", view, inShell: true };
    return { ...(await checkedStatus(env, agent, view.title)), view };
  });
  return Promise.all(statuses);
}

async function hasLeftShell(env: Environment, { pane, command }: Agent, { program }: PaneView) {
  if (!pane || !isBareShell(program) || isBareShell(command)) return false;
  const front = (await processTree(env, pane.process.pid)).find(({ inFront }) => inFront);
  return !front || isBareShell(front.command);
}

export const canEndSilently = (status: AgentStatus): boolean =>
  isWorking(status) && cliOf(status.agent).source === "hooks";

/** The quick status, put right where the CLI's hooks leave something out. */
export async function checkedStatus(env: Environment, agent: Agent, title?: string) {
  const status = quickStatus(agent);
  if (!canEndSilently(status)) return status;
  const { noticeSilentChange } = await import("./silent-ends.ts");
  return (await noticeSilentChange(env, agent, status, title)) ? quickStatus(agent) : status;
}

export async function observeOne(env: Environment, agent: Agent): Promise<AgentStatus> {
  return (await observe(env, [agent]))[0] ?? quickStatus(agent);
}

/** It waits for a prompt, and none is on its way. */
export const isAtRest = ({ state, held }: AgentStatus): boolean =>
  state === "needs_input" && held === 0;

function wholeSetting(env: Environment, name: string, fallback: number): number {
  const value = env[name]?.trim();
  if (!value) return fallback;
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw usageError("bad_setting", `${name} must be a whole number; got ${JSON.stringify(value)}.`);
}

export const delegateMax = (env: Environment): number =>
  Math.max(1, wholeSetting(env, "MU_DELEGATE_MAX", DELEGATE_MAX));

export const isSwitchedOff = (env: Environment, name: "MU_NUDGE" | "MU_DELEGATE"): boolean =>
  /^(0|false|no|off)$/i.test(env[name]?.trim() ?? "");

export function isIdle(env: Environment, status: AgentStatus): boolean {
  const threshold = wholeSetting(env, "MU_IDLE_THRESHOLD_MS", IDLE_THRESHOLD_MS);
  return isAtRest(status) && Date.now() - status.since >= threshold;
}

/** Checks at each change to the agent's files until `isMet`, or the time is up. */
export async function waitUntil(
  agent: Agent,
  isMet: (status: AgentStatus) => boolean,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<AgentStatus> {
  const { Watcher } = await import("../system/watch.ts");
  const deadline = Date.now() + timeoutMs;
  const watcher = new Watcher([agent.directory], signal);
  try {
    for (;;) {
      const status = quickStatus(agent);
      if (status.dead || isMet(status) || Date.now() >= deadline) return status;
      await watcher.wait(Math.min(deadline - Date.now(), 250));
    }
  } finally {
    watcher.close();
  }
}
