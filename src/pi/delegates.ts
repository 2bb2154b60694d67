import { randomId } from "../system/ids.ts";
import { sleep } from "../system/process.ts";
import type { Host } from "./api.ts";
import { mu } from "./command.ts";

export interface DelegateCall {
  text: string;
  record?: string;
  keep?: boolean;
  timeout?: number;
}

interface Delegate {
  /** Its agent's name. While it waits, it goes by `ticket`. */
  name: string;
  ticket: string | undefined;
  call: DelegateCall;
  stop: AbortController;
}

interface Delegated {
  outcome: string;
  lastText: string | null;
  lastError: string | null;
  kept: boolean;
}

const QUEUE_FACTOR = 4;

/** Runs `git mu delegate` a bounded number at a time, and gives pi each answer as a message. */
export class Delegates {
  private readonly running = new Set<Delegate>();
  private readonly queue: Delegate[] = [];
  private readonly failed = new Set<string>();
  private tickets = 0;

  constructor(
    private readonly host: Host,
    private readonly max: number,
  ) {}

  add(call: DelegateCall): string {
    const isFull = this.running.size >= this.max;
    if (isFull && this.queue.length >= this.max * QUEUE_FACTOR) {
      throw new Error(
        `Refused: ${this.running.size} delegates run and ${this.queue.length} are queued (MU_DELEGATE_MAX is ${this.max}).`,
      );
    }
    const name = `delegate-${randomId().slice(0, 6)}`;
    const ticket = isFull ? `queued-${++this.tickets}` : undefined;
    this.queue.push({ name, ticket, call, stop: new AbortController() });
    this.advance();
    return `${ticket ? `Queued as ${ticket}` : `Started ${name}`}. Its answer will come as a message, so do not poll.`;
  }

  async cancel(id: string): Promise<string> {
    const isNamed = ({ name, ticket }: Delegate) => id === name || id === ticket;
    const at = this.queue.findIndex(isNamed);
    const running = [...this.running].find(isNamed);
    if (at >= 0) this.queue.splice(at, 1);
    else if (running || this.failed.delete(id)) {
      running?.stop.abort();
      const close = ["agent", "close", `scratch/${running?.name ?? id}`];
      const { problem } = await mu(close, { cwd: this.host.context?.cwd });
      if (problem) throw new Error(problem);
    } else throw new Error(`No delegate ${id} is running or queued.`);
    this.advance();
    return `Cancelled ${id}.`;
  }

  /** Says what pi's exit leaves undone. Running delegates keep their panes, and so their answers. */
  shutDown(): string[] {
    const dropped = this.queue.splice(0).map(({ ticket }) => ticket);
    const left = [...this.running].map(({ name }) => `scratch/${name}`);
    for (const { stop } of this.running) stop.abort();
    return [
      ...(dropped.length > 0 ? [`Dropped before they started: ${dropped.join(", ")}.`] : []),
      ...(left.length > 0 ? [`Still running. Next: git mu agent wait ${left.join(" ")}`] : []),
    ];
  }

  showCounts(): void {
    const counts = {
      running: this.running.size,
      queued: this.queue.length,
      failed: this.failed.size,
    };
    const shown = Object.entries(counts).flatMap(([word, n]) => (n > 0 ? `${n} ${word}` : []));
    const footer = shown.length > 0 ? `delegates: ${shown.join(", ")}` : undefined;
    this.host.context?.ui.setStatus("git-mu", footer);
  }

  private advance(): void {
    for (const delegate of this.queue.splice(0, this.max - this.running.size)) {
      this.running.add(delegate);
      void this.run(delegate);
    }
    this.showCounts();
  }

  private async run(delegate: Delegate): Promise<void> {
    const { name, ticket, call, stop } = delegate;
    const flags = [
      `--name=${name}`,
      ...(call.record ? [`--record=${call.record}`] : []),
      ...(call.timeout === undefined ? [] : [`--timeout=${call.timeout}`]),
      ...(call.keep ? ["--keep"] : []),
    ];
    const invocation = { cwd: this.host.context?.cwd, input: call.text, signal: stop.signal };
    const { result, problem } = await mu<Delegated>(["delegate", "-", ...flags], invocation);
    this.running.delete(delegate);
    if (!stop.signal.aborted) {
      if (problem) this.failed.add(name);
      const content = [
        `${name}${ticket ? ` (${ticket})` : ""}: ${result?.outcome ?? "failed"}`,
        result ? (result.lastError ?? result.lastText) : problem,
        result?.kept && `Its pane is kept: git mu agent read scratch/${name}`,
      ];
      const message = { customType: "git-mu", content: content.filter(Boolean).join("\n") };
      while (!this.host.context) await sleep(50);
      this.host.pi.sendMessage(
        { ...message, display: true },
        { deliverAs: "followUp", triggerTurn: true },
      );
    }
    this.advance();
  }
}
