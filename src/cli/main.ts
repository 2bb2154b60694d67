import { Context, closeSession, openSession } from "../flows/context.ts";
import { asMuError, notFound } from "../model/errors.ts";
import { ifPresent } from "../system/files.ts";
import { parseInput } from "../verbs/input.ts";
import { parseArguments, splitVerb } from "./arguments.ts";
import { loadCommand } from "./commands.ts";
import { Terminal } from "./terminal.ts";

declare const PACKAGE_VERSION: string;

export async function main(argv: string[]): Promise<void> {
  const end = argv.indexOf("--");
  const terminal = new Terminal((end < 0 ? argv : argv.slice(0, end)).includes("--json"));
  try {
    process.exitCode = await run(argv, terminal);
  } catch (thrown) {
    if (process.env.MU_DEBUG) console.error(thrown);
    const error = asMuError(thrown);
    terminal.showError(error);
    process.exitCode = error.exitCode;
  }
}

function workingDirectory(): string {
  const cwd = ifPresent(() => process.cwd());
  if (cwd) return cwd;
  throw notFound("no_directory", "The folder that you are in has been removed. Change to another.");
}

async function run(argv: string[], terminal: Terminal): Promise<number> {
  if (["--version", "version"].includes(argv[0] ?? "")) {
    terminal.show({ json: { version: PACKAGE_VERSION }, text: `git mu ${PACKAGE_VERSION}` });
    return 0;
  }
  const { name, rest } = splitVerb(argv);
  const verb = await loadCommand(name);
  const raw = verb && parseArguments(name, verb, rest);
  if (!verb || !raw) {
    const { helpFor } = await import("./help.ts");
    terminal.show(await helpFor(name, rest));
    return 0;
  }

  const input = parseInput(verb.input, raw);
  const session = await openSession(workingDirectory(), { ...process.env });
  const context = new Context(session, terminal);
  try {
    const frames = verb.follow?.(context, input);
    if (frames) {
      for await (const frame of frames) terminal.show(frame);
      return 0;
    }
    const result = await verb.run(context, input);
    terminal.show({ json: result, text: !terminal.json && verb.text(result, input) });
    return verb.exitCode?.(result, input) ?? 0;
  } finally {
    await closeSession(session);
  }
}
