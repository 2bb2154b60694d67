import type { Step } from "./command.ts";

export const EXIT = {
  ok: 0,
  failure: 1,
  usage: 2,
  notFound: 3,
  conflict: 4,
  timeout: 5,
  died: 6,
  needsInput: 7,
  gate: 8,
  remote: 9,
} as const;

/** A failure that a user can act on: a stable code, the cause, and the commands that mend it. */
export class MuError extends Error {
  override readonly name = "MuError";

  constructor(
    readonly exitCode: number,
    readonly code: string,
    message: string,
    readonly nextSteps: Step[] = [],
  ) {
    super(message);
  }

  toJSON() {
    const { code, message, nextSteps, exitCode } = this;
    return { error: code, message, nextSteps, exitCode };
  }
}

const errorWith =
  (exitCode: number) =>
  (code: string, message: string, ...nextSteps: Step[]) =>
    new MuError(exitCode, code, message, nextSteps);

export const failure = errorWith(EXIT.failure);
export const usageError = errorWith(EXIT.usage);
export const notFound = errorWith(EXIT.notFound);
export const conflictError = errorWith(EXIT.conflict);
export const timeoutError = errorWith(EXIT.timeout);
export const gateError = errorWith(EXIT.gate);
export const remoteError = errorWith(EXIT.remote);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asMuError(error: unknown): MuError {
  return error instanceof MuError ? error : failure("failed", messageOf(error));
}
