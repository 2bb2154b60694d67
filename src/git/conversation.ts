import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { type GitPlace, gitFailure, spawnGit } from "./run.ts";

/** Takes one answer from the front of the buffer, or says how many bytes it needs to see. */
export type AnswerParser<T> = (buffer: Buffer) => { value: T; length: number } | number;

interface Question {
  parse: AnswerParser<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * A git process that is kept to answer questions in order. It starts on demand, again after a
 * failure, and never keeps Node alive while idle.
 */
export class Conversation {
  private child: ChildProcessWithoutNullStreams | undefined;
  private questions: Question[] = [];
  private answered = 0;

  constructor(
    private readonly place: GitPlace,
    private readonly args: readonly string[],
  ) {}

  start(): ChildProcessWithoutNullStreams {
    this.child ??= this.spawn();
    return this.child;
  }

  ask<T>(request: string, parse: AnswerParser<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const child = this.start();
      if (this.questions.push({ parse, resolve, reject }) === 1) keepAlive(child, true);
      // Questions asked together go in one write.
      child.stdin.cork();
      child.stdin.write(request);
      process.nextTick(() => child.stdin.uncork());
    });
  }

  close(): void {
    this.child?.stdin.end();
    if (this.questions.length === 0) this.child = undefined;
  }

  private spawn(): ChildProcessWithoutNullStreams {
    // Replacement refs would let one object stand in for another.
    const child = spawnGit(this.place, this.args, { GIT_NO_REPLACE_OBJECTS: "1" });
    let chunks: Buffer[] = [];
    let [held, needed, stderr] = [0, 0, ""];
    const fail = (error: unknown) => {
      if (this.child !== child) return;
      const unanswered = this.questions.slice(this.answered);
      [this.child, this.questions, this.answered] = [undefined, [], 0];
      child.kill();
      for (const question of unanswered) question.reject(error);
    };

    child.stdout.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      held += chunk.length;
      if (held < needed || this.child !== child) return;
      try {
        const rest = this.answer(Buffer.concat(chunks));
        [chunks, held, needed] = [[rest.buffer], rest.buffer.length, rest.needed];
        if (this.questions.length === 0) keepAlive(child, false);
      } catch (error) {
        fail(error);
      }
    });
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    child.on("error", (error) => fail(gitFailure(this.args, error.message)));
    child.on("close", (code, signal) => fail(gitFailure(this.args, stderr || `${signal ?? code}`)));
    keepAlive(child, false);
    return child;
  }

  private answer(received: Buffer): { buffer: Buffer; needed: number } {
    let buffer = received;
    for (let next = this.questions[this.answered]; next; next = this.questions[++this.answered]) {
      const answer = next.parse(buffer);
      if (typeof answer === "number") return { buffer, needed: answer };
      buffer = buffer.subarray(answer.length);
      next.resolve(answer.value);
    }
    [this.questions, this.answered] = [[], 0];
    return { buffer, needed: 0 };
  }
}

function keepAlive(child: ChildProcessWithoutNullStreams, alive: boolean): void {
  const pipes = [child.stdin, child.stdout, child.stderr] as unknown as Socket[];
  for (const handle of [child, ...pipes]) handle[alive ? "ref" : "unref"]();
}
