import { connect } from "node:net";
import { failure } from "../model/errors.ts";
import type { Driver, Line } from "./driver.ts";
import { agentStep } from "./errors.ts";

/** One line of JSON each way, on one connection to pi's extension. */
export type ControlRequest =
  { op: "prompt"; text: string; steer: boolean } | { op: "abort" | "fresh" };

export interface ControlReply {
  error?: string;
}

const TIMEOUT_MS = 60_000;

async function ask({ agent, signal }: Line, request: ControlRequest): Promise<void> {
  const { error } = await new Promise<ControlReply>((resolve) => {
    let received = "";
    const socket = connect({ path: agent.control ?? "", ...(signal && { signal }) });
    socket.setEncoding("utf8").setTimeout(TIMEOUT_MS, () => socket.destroy());
    socket.on("data", (text) => {
      received += text;
    });
    socket.on("error", ({ message }) => resolve({ error: message }));
    socket.on("close", () =>
      resolve(received.endsWith("\n") ? JSON.parse(received) : { error: "it did not answer" }),
    );
    socket.write(`${JSON.stringify(request)}\n`);
  });
  if (!error) return;
  throw failure(
    "not_confirmed",
    `${agent.name} did not confirm the ${request.op}: ${error}.`,
    agentStep("see its screen", "read", agent),
  );
}

export const controlDriver: Driver = {
  queues: true,
  prompt: (line, text, { steer }) => ask(line, { op: "prompt", text, steer }).then(() => true),
  abort: (line) => ask(line, { op: "abort" }),
  newContext: (line) => ask(line, { op: "fresh" }),
};
