import { statSync } from "node:fs";
import { resolve } from "node:path";
import { notFound } from "../model/errors.ts";
import { printable } from "../model/text.ts";
import { Caller } from "../verbs/caller.ts";
import { VERB_NAMES } from "../verbs/catalog.ts";
import { flatten } from "../verbs/views/layout.ts";
import type { CallOptions, Controls, Mu, OpenOptions } from "./api.ts";
import { ResultError } from "./result-error.ts";

/** A result shares arrays with the session's cache, which its receiver must not be able to change. */
const copy = (value: unknown) => JSON.parse(JSON.stringify(value ?? null));

const emitWarning = (message: string) => process.emitWarning(printable(message), "MuWarning");

/** Opens the repository that holds a folder. Keep what it gives: later calls reuse its caches. */
export async function open(options: OpenOptions = {}): Promise<Mu> {
  const cwd = resolve(options.cwd ?? ".");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw notFound("no_directory", `There is no folder ${cwd}.`);
  }
  const caller = await Caller.open(cwd, { ...process.env, ...options.env });
  const listener = ({ signal, onWarning, onProgress }: CallOptions = {}) => ({
    signal,
    warn: onWarning ?? options.onWarning ?? emitWarning,
    progress: onProgress ?? options.onProgress ?? (() => {}),
  });

  async function* follow(name: string, input: object = {}, call?: CallOptions) {
    for await (const update of caller.follow(name, input, listener(call))) yield copy(update);
  }
  const controls: Controls = {
    async attempt(name, ...[input = {}, call]) {
      const { exitCode, result } = await caller.call(name, input, listener(call));
      return { exitCode, result: copy(result) };
    },
    watch: (input, call) => follow("state", { ...input, watch: true }, call),
    tail: (input, call) => follow("log", { ...input, tail: true }, call),
    follow: (name, ...[input, call]) => follow(name, input, call),
    close: () => caller.close(),
  };

  const methods: Record<string, object> = {};
  // In order of name, so that a verb comes before those that begin with its word.
  for (const name of VERB_NAMES.toSorted()) {
    const method = async (input: object = {}, call?: CallOptions) => {
      const { exitCode, result, text } = await caller.call(name, input, listener(call));
      if (exitCode === 0) return copy(result);
      throw new ResultError(exitCode, printable(flatten(text()).join("\n")), copy(result));
    };
    const [first = "", second] = name.split(" ");
    methods[first] = second ? Object.assign(methods[first] ?? {}, { [second]: method }) : method;
  }
  return { ...methods, ...controls } as Mu;
}
