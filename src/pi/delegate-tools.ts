import { writeAll } from "../system/stdio.ts";
import type { Pi } from "./api.ts";
import type { DelegateCall, Delegates } from "./delegates.ts";

const reply = (text: string) => ({ content: [{ type: "text", text }], details: {} });

export function attachDelegateTools(pi: Pi, delegates: Delegates): void {
  pi.registerTool<DelegateCall>({
    name: "mu_delegate",
    label: "Delegate",
    description:
      "Put one question to a fresh agent, for a check that needs no task. It returns at once, and the answer comes later as a message.",
    parameters: {
      type: "object",
      required: ["text"],
      properties: {
        text: {
          type: "string",
          description: "The whole question. It sees nothing of this context.",
        },
        record: { type: "string", description: "A task that gets the answer's VERDICT: block" },
        keep: { type: "boolean", description: "Keep its pane for more questions" },
        timeout: { type: "number", description: "Seconds; 600 unless given" },
      },
    },
    execute: async (_id, call) => reply(delegates.add(call)),
  });
  pi.registerTool<{ name: string }>({
    name: "mu_delegate_cancel",
    label: "Cancel delegate",
    description: "Cancel a running or queued delegate, or close the pane of one that failed.",
    parameters: { type: "object", required: ["name"], properties: { name: { type: "string" } } },
    execute: async (_id, { name }) => reply(await delegates.cancel(name)),
  });
  pi.on("session_start", () => delegates.showCounts());
  pi.on("session_shutdown", ({ reason }) => {
    if (reason !== "quit") return;
    const lines = delegates.shutDown();
    // At the very end, when pi has given the screen back.
    process.once("exit", () => writeAll(2, lines.map((line) => `git mu: ${line}\n`).join("")));
  });
}
