import type { signatures } from "./signatures.ts";

type Signatures = typeof signatures;

/** A verb as the command line spells it, such as `"task add"`. */
export type VerbName = keyof Signatures;
/** A verb's arguments and flags, in camel case. */
export type VerbInput<Name extends VerbName> = Signatures[Name]["input"];
/** What a verb prints with `--json`. */
export type VerbResult<Name extends VerbName> = Signatures[Name]["result"];

export type Task = VerbResult<"task show">["task"];
export type State = Exclude<VerbResult<"state">, { firstStep: string }>;
export type LogEntry = Extract<VerbResult<"log">, { items: unknown }>["items"][number];

export interface CallOptions {
  /** Ends a wait, a gate or a watch early. A write that has begun may still be made. */
  signal?: AbortSignal | undefined;
  /** Without it, warnings go to `process.emitWarning`. */
  onWarning?: ((message: string) => void) | undefined;
  /** What a long call is doing now. */
  onProgress?: ((message: string) => void) | undefined;
}

export interface OpenOptions extends Omit<CallOptions, "signal"> {
  /** Any folder of the repository, and the base of relative paths. The process's unless given. */
  cwd?: string | undefined;
  /** Variables to add to the process's, such as `MU_AGENT_NAME`. An undefined one is removed. */
  env?: Record<string, string | undefined> | undefined;
}

type Arguments<Name extends VerbName> =
  Record<never, never> extends VerbInput<Name>
    ? [input?: VerbInput<Name>, options?: CallOptions]
    : [input: VerbInput<Name>, options?: CallOptions];

type Method<Name extends VerbName> = (...args: Arguments<Name>) => Promise<VerbResult<Name>>;
type FirstWord<Name> = Name extends `${infer Group} ${string}` ? Group : Name;

type Methods = {
  [Word in FirstWord<VerbName>]: (Word extends VerbName ? Method<Word> : unknown) & {
    [Name in VerbName as Name extends `${Word} ${infer Rest}` ? Rest : never]: Method<Name>;
  };
};

export interface Controls {
  /** Runs a verb, and gives its result even if that is no success, as after a failed gate. */
  attempt<Name extends VerbName>(
    name: Name,
    ...args: Arguments<Name>
  ): Promise<{ exitCode: number; result: VerbResult<Name> }>;
  /** A workstream's state now, and again after each change. */
  watch(input?: Omit<VerbInput<"state">, "watch">, options?: CallOptions): AsyncIterable<State>;
  /** A workstream's latest log entries, and then each new one. */
  tail(
    input?: Omit<VerbInput<"log">, "tail" | "text">,
    options?: CallOptions,
  ): AsyncIterable<LogEntry>;
  /** The updates of any verb that keeps running, as `--json` prints them. */
  follow<Name extends VerbName>(name: Name, ...args: Arguments<Name>): AsyncIterable<unknown>;
  /** Cancels what is running and ends git's processes. An idle program exits without it. */
  close(): Promise<void>;
}

/** Every verb as a method: `git mu task add` is `mu.task.add`. */
export type Mu = Methods & Controls;
