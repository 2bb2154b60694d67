import { delegateMax, isSwitchedOff } from "../crew/status.ts";
import { randomId } from "../system/ids.ts";
import type { Host, Pi } from "./api.ts";
import { attachDelegateTools } from "./delegate-tools.ts";
import { Delegates } from "./delegates.ts";
import { attachNudge } from "./nudge.ts";
import { Worker } from "./worker.ts";

interface Lasting {
  host: Host;
  worker: Worker | undefined;
  delegates: Delegates;
}

/** pi runs an extension again for each new context, and may load this file again too. */
const shelf = globalThis as { gitMu?: Lasting };

function begin(pi: Pi): Lasting {
  const { env } = process;
  const max = delegateMax(env);
  const { MU_AGENT_DIR: directory, MU_CONTROL: socket } = env;
  // A pi that this one starts must not take over its socket.
  delete env.MU_CONTROL;
  const host: Host = { pi, context: undefined };
  const worker = directory && socket ? new Worker(host, directory, socket) : undefined;
  // The commands that it runs inherit this, which marks the work that it dispatches.
  if (!worker) env.MU_ORCHESTRATOR = randomId();
  return { host, worker, delegates: new Delegates(host, max) };
}

export default function extension(pi: Pi): void {
  shelf.gitMu ??= begin(pi);
  const { host, worker, delegates } = shelf.gitMu;
  pi.on("session_start", (_event, context) => {
    Object.assign(host, { pi, context });
  });
  pi.on("session_shutdown", () => {
    host.context = undefined;
  });
  worker?.attach(pi);
  attachNudge(pi, worker ? {} : { MU_AGENT_DIR: undefined });
  if (!isSwitchedOff(process.env, "MU_DELEGATE")) attachDelegateTools(pi, delegates);
}

/** What `link pi` installs. A spawned pi has the extension already. */
export function linked(pi: Pi): void {
  if (!process.env.MU_CONTROL && !shelf.gitMu?.worker) extension(pi);
}
