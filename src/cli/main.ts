import { Context, closeSession, openSession } from "../flows/context.ts";
import { asMuError, notFound } from "../model/errors.ts";
import { ifPresent } from "../system/files.ts";
import { parseInput } from "../verbs/input.ts";
import { explain, invoke } from "../verbs/invoke.ts";
import { parseArguments } from "./arguments.ts";
import { loadCommand } from "./commands.ts";
import { fit } from "./fit.ts";
import { splitVerb } from "./split-verb.ts";
import { Terminal } from "./terminal.ts";

declare const PACKAGE_VERSION: string;

export async function main(argv: string[]): Promise<void> {
  const end = argv.indexOf("--");
  const terminal = new Terminal((end < 0 ? argv : argv.slice(0, end)).includes("--json"));
  try {
    process.exitCode = await run(argv, terminal);
  } catch (thrown) {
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
  if (argv[0] === "__complete") {
    const { complete } = await import("./completion/candidates.ts");
    const text = await complete(argv[1] ?? "", workingDirectory(), process.env);
    terminal.show({ json: text, text });
    return 0;
  }
  if (argv[0] === "__relay") {
    await (await import("./relay.ts")).relay();
    return 0;
  }
  const { name: given, rest } = splitVerb(argv);
  const name = given || (rest.some((word) => ["-h", "--help"].includes(word)) ? "help" : "state");
  const verb = await loadCommand(name);
  const raw = verb && (await parseArguments(name, verb, rest));
  if (!verb || !raw) {
    const { helpFor } = await import("./help.ts");
    terminal.show(await helpFor(name, rest));
    return 0;
  }

  const input = parseInput(verb.input, raw);
  const session = await openSession(workingDirectory(), process.env);
  const context = new Context(session, terminal);
  try {
    const frames = verb.follow?.(context, input);
    if (frames) {
      for await (const frame of frames) await terminal.update(frame);
      return 0;
    }
    const { result, exitCode } = await invoke(context, verb, input);
    if (result === undefined) return exitCode;
    const text = !terminal.json && verb.text(result, input);
    terminal.show({ json: result, text: text && verb.glance ? await fit(text) : text });
    return exitCode;
  } catch (thrown) {
    if (process.env.MU_DEBUG) console.error(thrown);
    throw await explain(thrown, context, verb, input);
  } finally {
    await closeSession(session);
  }
}
