import { EXIT, MuError } from "../model/errors.ts";

const CODES: Record<number, string> = {
  [EXIT.conflict]: "conflict",
  [EXIT.timeout]: "timed_out",
  [EXIT.died]: "agent_died",
  [EXIT.needsInput]: "needs_input",
  [EXIT.gate]: "gate_failed",
  [EXIT.remote]: "remote_failed",
};

/** A verb ran to its end and has a result, but its exit code is not 0. */
export class ResultError extends MuError {
  constructor(
    exitCode: number,
    message: string,
    readonly result: unknown,
  ) {
    super(exitCode, CODES[exitCode] ?? "failed", message);
  }
}
