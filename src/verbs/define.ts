import type { Context } from "../flows/context.ts";
import type { Limited } from "../model/limits.ts";

/** One argument or flag, as plain data. Every face builds its own form of it from this. */
export interface Field {
  /**
   * `prose` may be `-` on the command line, for stdin. `count` is a whole number, zero or more.
   * `duration` arrives in seconds. `list` takes commas or repeats.
   */
  type: "string" | "prose" | "flag" | "count" | "number" | "duration" | "list";
  help: string;
  /** An argument, in the order declared, instead of a flag. */
  positional?: boolean;
  short?: string;
  /** What help calls the value. */
  placeholder?: string;
  required?: boolean;
  default?: string | number;
  choices?: readonly string[];
  limit?: Limited;
  /** What kind of name it holds, for completion. */
  names?: "task" | "agent" | "workstream" | "gate" | "file";
}

export type Fields = Record<string, Field>;

type Text<F extends Field> = F extends { choices: readonly (infer Choice)[] } ? Choice : string;

export type ValueOf<F extends Field> = {
  string: Text<F>;
  prose: string;
  flag: boolean;
  count: number;
  number: number;
  duration: number;
  list: Text<F>[];
}[F["type"]];

type AlwaysSet = { required: true } | { default: string | number } | { type: "flag" };

export type Input<All extends Fields> = {
  [Key in keyof All]: ValueOf<All[Key]> | (All[Key] extends AlwaysSet ? never : undefined);
};

/** Lines of text. What is nested is flattened, and what is falsy is left out. */
export type Lines = string | false | null | undefined | readonly Lines[];

/** One update of a verb that keeps running: a line of JSON, or text. */
export interface Frame {
  json: unknown;
  text: Lines;
  /** On a terminal, it takes the place of the frame before, and is cut to fit. */
  replaces?: boolean;
}

export interface Verb<All extends Fields = Fields, Result = unknown> {
  summary: string;
  details?: string;
  /** Whole commands, after `git mu`. */
  examples: readonly string[];
  input: All;
  /** The result, if a clone on another machine is the one to run it. */
  elsewhere?(context: Context, input: Input<All>): Promise<unknown>;
  /** Gives the JSON result. With none, the command line prints nothing. */
  run(context: Context, input: Input<All>): Promise<Result>;
  text(result: Result, input: Input<All>): Lines;
  /** Its text is for a glance, so the command line cuts each line to 80 columns. */
  glance?: boolean;
  /** For a result that is worth printing and is still no success. */
  exitCode?(result: Result, input: Input<All>): number;
  /** If this gives frames, they are shown in place of `run`'s result. */
  follow?(context: Context, input: Input<All>): AsyncGenerator<Frame> | undefined;
}

export function defineVerb<const All extends Fields, Result>(verb: Verb<All, Result>) {
  return verb;
}

/** Verbs by name. A verb's module loads only when it is run or described. */
// biome-ignore lint/suspicious/noExplicitAny: each verb has its own input and result
export type VerbGroup = Record<string, () => Promise<{ default: Verb<any, any> }>>;
