import { failure } from "../model/errors.ts";
import type { Environment } from "../system/paths.ts";
import { livenessOf, markProcess, sleep } from "../system/process.ts";
import { cliOf } from "./clis.ts";
import { type Process, processTree, signalProcess } from "./programs.ts";
import type { Agent } from "./records.ts";
import type { AgentStatus } from "./status.ts";
import { killPane } from "./tmux.ts";

const GRACE_MS = 2000;

/** Closes the pane, and returns once the agent and the commands that it ran have ended. */
export async function endAgent(env: Environment, { name, pane, launch }: Agent): Promise<void> {
  const root = pane && livenessOf(pane.process) === "alive" ? pane.process : undefined;
  const others = root ? (await processTree(env, root.pid)).slice(1) : [];
  // A tmux server that the agent happened to start would be no child of it, so it is not here.
  const marks = [...(root ? [root] : []), ...others.map(({ pid }) => markProcess(pid))];
  const living = () => marks.filter((mark) => livenessOf(mark) === "alive");
  await killPane(env, pane?.server ?? null, launch);
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    for (const { pid } of living()) if (pid !== process.pid) signalProcess(pid, signal);
    for (const until = Date.now() + GRACE_MS; Date.now() < until; await sleep(10)) {
      if (living().every(({ pid }) => pid === process.pid)) return;
    }
  }
  throw failure("agent_alive", `${name} did not end, even when killed.`);
}

/** Signals the commands that the agent started in its present run, and spares the agent. */
export async function signalCommands(
  env: Environment,
  { agent, sentAt, state, since }: AgentStatus,
  signal: string,
): Promise<Process[]> {
  if (!agent.pane || state === "needs_input") return [];
  const [root, ...others] = await processTree(env, agent.pane.process.pid);
  const runMs = Date.now() - Math.min(sentAt ?? (since || agent.startedAt), since || Date.now());
  const recent = others.filter(({ ageMs }) => ageMs <= runMs + 1000);
  // An agent may be several processes, but most give each command a process group of its own.
  const apart = recent.filter(({ group }) => group !== root?.group);
  const isWrapped = (each: Process) => each.parent === root?.pid && /sh -c /.test(root.command);
  const isLeaf = ({ pid }: Process) => !others.some(({ parent }) => parent === pid);
  const commands =
    apart.length > 0 || cliOf(agent).source !== "signal"
      ? apart
      : recent.filter((each) => isLeaf(each) && !isWrapped(each));
  return commands.filter(({ pid }) => signalProcess(pid, signal));
}
