import { EventEmitter, once } from "node:events";
import { type Activity, type Report, report } from "../crew/activity.ts";
import type { ControlRequest } from "../crew/control.ts";
import { type Host, type Message, type Pi, textOf } from "./api.ts";
import { serveControl } from "./control-server.ts";

const FRESH_COMMAND = "mu-fresh";
const CONFIRM_MS = 30_000;
/** After an abort, the prompt that interrupts has this long to get ahead of older ones. */
const INTERRUPT_MS = 1000;

/** pi as a spawned agent: it reports its state, and takes orders from the control socket. */
export class Worker {
  private readonly events = new EventEmitter();
  private readonly listening: Promise<void>;
  private reporting: Promise<unknown> = Promise.resolve();
  private answer: Message | undefined;
  /** Prompts in pi's queue, and those that an abort threw out of it. */
  private queued: string[] = [];
  private dropped: string[] = [];

  constructor(
    private readonly host: Host,
    private readonly directory: string,
    socket: string,
  ) {
    this.listening = serveControl(socket, (request) => this.obey(request));
  }

  attach(pi: Pi): void {
    pi.registerCommand(FRESH_COMMAND, {
      description: "Start a new context for git mu",
      handler: async (_args, context) => this.events.emit("fresh", await context.newSession()),
    });
    pi.on("session_start", async (_event, { sessionManager }) => {
      const transcript = sessionManager.getSessionFile() ?? null;
      await this.listening;
      await this.report({ event: "ready" }, { session: sessionManager.getSessionId(), transcript });
    });
    pi.on("agent_start", () => this.report({ event: "working" }));
    pi.on("message_start", async ({ message }) => {
      if (message.role !== "user") return;
      // Another extension may have rewritten it.
      this.queued.splice(Math.max(0, this.queued.indexOf(textOf(message))), 1);
      await this.report({ event: "prompt" });
      this.events.emit("prompt");
    });
    pi.on("agent_end", ({ messages }) => {
      this.answer = messages.findLast(({ role }) => role === "assistant");
    });
    pi.on("agent_settled", ({ aborted }) => this.settle(aborted));
    pi.on("ui_prompt_start", () => this.report({ event: "dialog" }));
    pi.on("ui_prompt_end", (_event, context) =>
      this.report({ event: "working" }, context.isIdle() ? { state: "needs_input" } : {}),
    );
  }

  private async settle(aborted: boolean): Promise<void> {
    const { answer } = this;
    this.answer = undefined;
    const failed = !aborted && answer?.stopReason === "error";
    if (aborted && this.queued.length > 0) {
      // pi has moved them to its editor, where nobody would send them.
      this.host.context?.ui.setEditorText("");
      this.dropped.push(...this.queued.splice(0));
      setTimeout(() => this.sendDropped(), INTERRUPT_MS);
    }
    const text = answer && !aborted ? textOf(answer) : undefined;
    const error = failed ? (answer.errorMessage ?? "API error") : undefined;
    await this.report({ event: "end", text, error });
    this.events.emit("settled");
  }

  private async obey(request: ControlRequest): Promise<void> {
    const { pi, context } = this.host;
    if (request.op === "prompt") {
      await this.prompt(request.text, request.steer);
      this.sendDropped();
    } else if (request.op === "fresh") {
      const done = this.next("fresh");
      pi.sendUserMessage(`/${FRESH_COMMAND}`, { expandPromptTemplates: true });
      if ((await done)[0].cancelled) throw new Error("another extension cancelled it");
    } else if (context && !context.isIdle()) {
      const settled = this.next("settled");
      context.abort();
      await settled;
    }
  }

  private async prompt(text: string, steer: boolean): Promise<void> {
    const taken = this.host.context?.isIdle() ? this.next("prompt") : undefined;
    if (!taken) this.queued.push(text);
    // Always with `deliverAs`: without it, a prompt that meets a run is lost.
    this.host.pi.sendUserMessage(text, { deliverAs: steer ? "steer" : "followUp" });
    await taken;
  }

  private sendDropped(): void {
    for (const text of this.dropped.splice(0)) this.prompt(text, false).catch(() => {});
  }

  private next(event: string) {
    return once(this.events, event, { signal: AbortSignal.timeout(CONFIRM_MS) }).catch(() => {
      throw new Error(`pi did not act on it in ${CONFIRM_MS / 1000} s`);
    });
  }

  /** In order, whether or not pi waits for the handler. */
  private report(what: Report, more?: Partial<Activity>): Promise<void> {
    const reported = this.reporting.then(() => report(this.directory, what, more));
    this.reporting = reported.catch(() => {});
    return reported.then(() => {});
  }
}
