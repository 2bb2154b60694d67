import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { Context, closeSession, type Feedback, openSession } from "../flows/context.ts";
import { catchUpWith } from "../flows/hosts/call.ts";
import { MARK, type Reply, type Request } from "../flows/hosts/protocol.ts";
import { asMuError, MuError, notFound, usageError } from "../model/errors.ts";
import { writeAll } from "../system/stdio.ts";
import { loadVerb } from "../verbs/catalog.ts";
import { parseInput } from "../verbs/input.ts";
import { explain, invoke } from "../verbs/invoke.ts";

/** These may run for long, so they stop when nobody listens. Any other verb is best left to finish. */
const STOPS_WITH_LINK = ["agent wait", "land"];

const say = (reply: Reply) => void writeAll(1, `${MARK}${JSON.stringify(reply)}\n`);

/** The far end of `--host`: runs one verb for the clone that called over ssh. */
export async function relay(): Promise<void> {
  const link = new AbortController();
  const lines = createInterface({ input: process.stdin }).on("close", () => link.abort());
  say({ ready: true });
  try {
    const { value: line, done } = await lines[Symbol.asyncIterator]().next();
    if (done) return;
    const request: Request = JSON.parse(line);
    const result = await answer(request, {
      warn: (warn) => say({ warn }),
      progress: (progress) => say({ progress }),
      signal: STOPS_WITH_LINK.includes(request.verb) ? link.signal : undefined,
    });
    say({ result });
  } catch (thrown) {
    say({ error: asMuError(thrown).toJSON() });
  } finally {
    process.stdin.destroy();
  }
}

async function answer(request: Request, feedback: Feedback): Promise<unknown> {
  const verb = await loadVerb(request.verb);
  if (!verb) throw usageError("unknown_verb", `This git-mu has no verb ${request.verb}.`);
  const input = parseInput(verb.input, request.input);
  const cwd = resolve(process.env.HOME ?? "", request.path);
  if (!existsSync(cwd)) throw notFound("host_clone_missing", `There is no clone at ${cwd}.`);
  const session = await openSession(cwd, { ...process.env });
  if (session.store instanceof MuError) {
    throw notFound("host_clone_missing", `There is no clone at ${cwd}. ${session.store.message}`);
  }
  const context = new Context({ ...session, visitor: { names: request.names ?? [] } }, feedback);
  try {
    if (request.plan) await catchUpWith(context, request.plan);
    return (await invoke(context, verb, input)).result;
  } catch (thrown) {
    throw await explain(thrown, context, verb, input);
  } finally {
    await closeSession(session);
  }
}
