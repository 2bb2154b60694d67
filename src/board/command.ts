import type { Context } from "../flows/context.ts";
import { namedWorkstream, readWorkstream } from "../flows/scope.ts";
import { step } from "../model/command.ts";
import { conflictError, usageError } from "../model/errors.ts";
import { defineVerb, type Frame } from "../verbs/define.ts";
import { workstream } from "../verbs/fields.ts";

async function* serve(context: Context, port: number, flag?: string): AsyncGenerator<Frame> {
  if (port > 65_535) throw usageError("usage", "--port must be 65535 at most.");
  const named = namedWorkstream(context, flag);
  if (named) await readWorkstream(context, named);
  const { openBoard } = await import("./server.ts");
  const warn = (message: string) => context.feedback.warn(message);
  const board = await openBoard(context.repo.cwd, context.env, port, warn);
  if ("refusal" in board) {
    const message = `Cannot listen on port ${port}: ${board.refusal}`;
    throw conflictError("port_refused", message, step("take any free port", "board"));
  }
  const url = board.url + (named ? `#w=${named}` : "");
  yield { json: { url }, text: [url, "Whoever has this link can read the plan. Ctrl-C stops it."] };
  await board.closed;
}

export default defineVerb({
  summary: "Serve a live, read-only page of the plan and the crew",
  details: "It listens on 127.0.0.1 only, and prints a link that holds a new token.",
  examples: ["board", "board -w auth --port 7400"],
  input: {
    port: { type: "count", default: 0, help: "the port; 0 is any free one" },
    workstream: { ...workstream, help: "the workstream to show first" },
  },
  follow: (context, input) => serve(context, input.port, input.workstream),
  run: async () => {},
  text: () => false,
});
