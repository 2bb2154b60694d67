import {
  Context,
  closeSession,
  type Feedback,
  openSession,
  type Session,
} from "../flows/context.ts";
import { MuError, usageError } from "../model/errors.ts";
import type { Environment } from "../system/paths.ts";
import { loadVerb } from "./catalog.ts";
import type { Lines } from "./define.ts";
import { parseInput } from "./input.ts";
import { explain, invoke } from "./invoke.ts";

export interface Answer {
  result: unknown;
  exitCode: number;
  text(): Lines;
}

type Listener = Omit<Feedback, "hasStdin">;

/** Runs verbs for a program, any number at once, from one session that stays open. */
export class Caller {
  private readonly running = new Map<AbortController, Promise<unknown> | undefined>();
  private closed: MuError | undefined;

  private constructor(private session: Session) {}

  static async open(cwd: string, env: Environment): Promise<Caller> {
    return new Caller(await openSession(cwd, env));
  }

  call(name: string, raw: unknown, listener: Listener): Promise<Answer> {
    const { controller, end } = this.begin(listener.signal);
    const answer = this.answer(name, raw, { ...listener, signal: controller.signal });
    this.running.set(controller, answer);
    return answer.finally(end);
  }

  /** The updates of a verb that keeps running. They end when it is cancelled. */
  async *follow(name: string, raw: unknown, listener: Listener): AsyncGenerator<unknown> {
    const { controller, end } = this.begin(listener.signal);
    const { signal } = controller;
    try {
      const { verb, input, context } = await this.prepare(name, raw, { ...listener, signal });
      const frames = verb.follow?.(context, input);
      if (!frames) throw usageError("usage", `With this input, ${name} has no updates to follow.`);
      // A reader that has stopped reading would leave its watchers running.
      const stop = () => frames.return(undefined).catch(() => {});
      signal.addEventListener("abort", () => this.running.set(controller, stop()));
      try {
        for await (const { json } of frames) yield json;
      } catch (thrown) {
        throw await explain(thrown, context, verb, input);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      end();
    }
  }

  /** Cancels what is running, waits for it to stop, and ends the session's git processes. */
  async close(): Promise<void> {
    this.closed ??= usageError("closed", "This git mu session has been closed.");
    for (const controller of this.running.keys()) controller.abort(this.closed);
    await Promise.allSettled(this.running.values());
    await closeSession(this.session);
  }

  /** By hand, because Node 20's `AbortSignal.any` keeps something of every call for ever. */
  private begin(outer: AbortSignal | undefined) {
    const controller = new AbortController();
    const abort = () => controller.abort(outer?.reason);
    if (outer?.aborted) abort();
    outer?.addEventListener("abort", abort);
    this.running.set(controller, undefined);
    const end = () => {
      outer?.removeEventListener("abort", abort);
      this.running.delete(controller);
    };
    return { controller, end };
  }

  private async answer(name: string, raw: unknown, feedback: Listener): Promise<Answer> {
    const { verb, input, context } = await this.prepare(name, raw, feedback);
    if (verb.follow?.(context, input)) {
      throw usageError("usage", `With this input, ${name} keeps running: follow it instead.`);
    }
    try {
      const { result, exitCode } = await invoke(context, verb, input);
      return { result, exitCode, text: () => verb.text(result, input) };
    } catch (thrown) {
      feedback.signal?.throwIfAborted();
      throw await explain(thrown, context, verb, input);
    }
  }

  private async prepare(name: string, raw: unknown, feedback: Listener) {
    if (this.closed) throw this.closed;
    const verb = await loadVerb(name);
    if (!verb) throw usageError("unknown_verb", `${JSON.stringify(name)} is not a git mu verb.`);
    if (typeof raw !== "object" || raw === null || Array.isArray(raw)) {
      throw usageError("usage", `The input of ${name} must be an object of its fields.`);
    }
    const input = parseInput(verb.input, raw as Record<string, unknown>);
    // The folder may have become a repository since the last call.
    if (this.session.store instanceof MuError) {
      this.session = await openSession(this.session.cwd, this.session.env);
    }
    feedback.signal?.throwIfAborted();
    return { verb, input, context: new Context(this.session, feedback) };
  }
}
