import { setTimeout as delay } from "node:timers/promises";
import type { Host, Hosted } from "../../crew/hosted.ts";
import { Context } from "../../flows/context.ts";
import type { AgentWaitRequest } from "../../flows/crew/wait.ts";
import { findHosted } from "../../flows/hosts/agents.ts";
import { callHost, glanceMs, isLinkDown } from "../../flows/hosts/call.ts";
import { byHost } from "../../flows/hosts/crew.ts";
import type { Located } from "../../flows/scope.ts";
import { pull } from "../../flows/share/publish.ts";
import { fullName } from "../../model/lookup.ts";
import type { AgentsView } from "../crew/wait.ts";

type Wait = (context: Context, timeoutMs: number) => Promise<AgentsView>;

const RETRY_MS = 2000;

/** Waits in each clone that has some of the agents, and joins the answers. */
export async function waitAcrossHosts(
  context: Context,
  request: AgentWaitRequest,
  waitHere: (context: Context, request: AgentWaitRequest) => Promise<AgentsView>,
): Promise<AgentsView> {
  const hosted = request.agents.flatMap((agent) => findHosted(context, agent) ?? []);
  const local = request.agents.filter((agent) => !findHosted(context, agent));
  const waits = byHost(hosted).map(({ host, agents }) => waitOn(host, agents, request));
  if (local.length > 0) {
    waits.push((inner, timeoutMs) => waitHere(inner, { ...request, agents: local, timeoutMs }));
  }

  const { feedback } = context;
  const over = new AbortController();
  const cancel = () => over.abort(feedback.signal?.reason);
  feedback.signal?.throwIfAborted();
  feedback.signal?.addEventListener("abort", cancel);
  const warn = (message: string) => feedback.warn(message);
  const racing = new Context(context.session, { warn, progress() {}, signal: over.signal });
  let firing: AgentsView["firing"] = null;
  const parts = await Promise.all(
    waits.map(async (wait) => {
      const part = await wait(racing, request.timeoutMs).catch((error) => {
        if (!firing) throw error;
        // Another has answered first, so this one is asked only how it stands.
        return wait(context, 1);
      });
      firing ??= part.firing;
      if (firing) over.abort();
      return part;
    }),
  ).finally(() => {
    over.abort();
    feedback.signal?.removeEventListener("abort", cancel);
  });

  const place = (agent: Located) =>
    request.agents.findIndex((each) => fullName(each, each) === fullName(agent, agent));
  const agents = parts.flatMap((part) => part.agents).sort((a, b) => place(a) - place(b));
  for (const agent of agents) if (firing && agent.outcome === "timeout") agent.outcome = "pending";
  const died = agents.filter((agent) => agent.outcome === "died" && findHosted(context, agent));
  if (died.length > 0) await pull(context, [...new Set(died.map(({ workstream }) => workstream))]);
  return { agents, firing, timedOut: !firing && parts.some(({ timedOut }) => timedOut) };
}

/** A dropped link is no answer, so it calls again until the time is up. */
function waitOn(host: Host, agents: Hosted[], { first, afterRuns }: AgentWaitRequest): Wait {
  const names = agents.map((agent) => fullName(agent, agent));
  let hasWarned = false;
  return async (context, timeoutMs) => {
    const { feedback } = context;
    const deadline = timeoutMs ? Date.now() + timeoutMs : Number.POSITIVE_INFINITY;
    const grace = await glanceMs(context);
    do {
      const leftMs = timeoutMs && Math.max(1, deadline - Date.now());
      const input = { names, first, afterRuns, timeout: `${leftMs}ms` };
      try {
        const limitMs = leftMs && leftMs + grace;
        return await callHost<AgentsView>(context, host, { verb: "agent wait", input }, limitMs);
      } catch (error) {
        if (!isLinkDown(error)) throw error;
        if (!hasWarned) feedback.warn(`${error.message} The wait goes on.`);
        hasWarned = true;
      }
      const pause = Math.max(0, Math.min(RETRY_MS, deadline - Date.now()));
      await delay(pause, undefined, feedback.signal && { signal: feedback.signal });
    } while (Date.now() < deadline);
    const unheard = {
      outcome: "timeout",
      state: "unknown",
      lastText: null,
      lastError: null,
    } as const;
    const views = agents.map(({ name, workstream }) => ({ name, workstream, ...unheard, runs: 0 }));
    return { agents: views, firing: null, timedOut: true };
  };
}
