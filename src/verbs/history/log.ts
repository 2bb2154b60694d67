import type { Context } from "../../flows/context.ts";
import { appendLine, eventsSince, latestEvents, readLogged } from "../../flows/history/log.ts";
import type { LogPage } from "../../flows/history/log-query.ts";
import { step } from "../../model/command.ts";
import { EXIT, usageError } from "../../model/errors.ts";
import { splitName } from "../../model/names.ts";
import { defineVerb, type Frame, type Input } from "../define.ts";
import { atMost, limit, workstream } from "../fields.ts";
import { cutNotice, list, nextLine } from "../views/layout.ts";
import { logRows, logView } from "../views/log.ts";

const DEFAULT_COUNT = 50;
const DEFAULT_TIMEOUT = 600;
const FILTERS = ["kind", "intent", "group", "actor", "task"] as const;
const READING = ["tail", "wait", "timeout", "limit", "since", ...FILTERS.slice(1)] as const;

const input = {
  text: {
    type: "prose",
    positional: true,
    limit: "note",
    help: "a line to append; without it, the log is read",
  },
  limit: {
    ...limit(0),
    default: undefined,
    help: `how many: the newest ${DEFAULT_COUNT}, or with --since the oldest; 0 is all`,
  },
  since: {
    type: "string",
    placeholder: "cursor",
    help: "only what an earlier list had not reached; 0 is the start",
  },
  wait: { type: "flag", help: "block until there is an entry" },
  timeout: {
    type: "duration",
    help: `for --wait: ${DEFAULT_TIMEOUT} s unless given; 0 is for ever`,
  },
  tail: { type: "flag", help: "keep printing entries as they come" },
  kind: { type: "string", help: "the kind of the line to append, or of the lines to show" },
  intent: {
    type: "string",
    help: "only this intent, such as task.close, or this family, such as task",
  },
  group: { type: "string", placeholder: "id", help: "only the ops of one command" },
  actor: { type: "string", placeholder: "name", help: "only what one agent or person did" },
  task: {
    type: "string",
    placeholder: "name",
    names: "task",
    help: "the history of one task, even a deleted one",
  },
  workstream,
} as const;
type LogInput = Input<typeof input>;

function requestFor(options: LogInput) {
  const { tail, wait, timeout, limit } = options;
  if (timeout !== undefined && !wait) throw usageError("usage", "--timeout goes with --wait.");
  if (tail && wait) throw usageError("usage", "--tail never ends, so it takes no --wait.");
  const task = options.task === undefined ? undefined : splitName("task", options.task);
  const workstream = task?.workstream ?? options.workstream;
  return { ...options, workstream, task: task?.name, limit: limit === 0 ? atMost(0) : limit };
}

async function append(context: Context, text: string, options: LogInput) {
  const reading = READING.find((key) => (options[key] ?? false) !== false);
  if (reading) {
    throw usageError(
      "usage",
      `--${reading} reads the log, but ${JSON.stringify(text.slice(0, 40))} would be appended to it. For a count, use -n.`,
    );
  }
  const { kind = "message" } = options;
  const workstream = await appendLine(context, options.workstream, { text, kind });
  return { appended: true, workstream, kind };
}

async function read(
  context: Context,
  options: LogInput,
): Promise<LogPage & { timedOut?: boolean }> {
  const request = requestFor(options);
  const { since, wait, timeout = DEFAULT_TIMEOUT, limit = DEFAULT_COUNT } = request;
  if (wait) {
    const { awaitEvents } = await import("../../flows/history/log-queue.ts");
    return awaitEvents(context, request, timeout * 1000);
  }
  const version = await readLogged(context, request.workstream);
  if (since === undefined) return latestEvents(context, version, request, limit);
  return eventsSince(context, version, since, request);
}

async function* tail(context: Context, options: LogInput): AsyncGenerator<Frame> {
  const { followEvents } = await import("../../flows/history/log-queue.ts");
  for await (const { workstream, entries, cursor } of followEvents(context, requestFor(options))) {
    for (const entry of entries) {
      const item = logView(workstream, entry);
      yield { json: { ...item, cursor: entry.cursor ?? cursor }, text: logRows([item]) };
    }
  }
}

function goOn({ cursor, workstream }: { cursor: string; workstream: string }, options: LogInput) {
  const flags = [...FILTERS, "limit" as const].flatMap((key) =>
    options[key] === undefined ? [] : `--${key}=${options[key]}`,
  );
  return step("read on", "log", "--since", cursor, "--wait", ...flags, "-w", workstream);
}

export default defineVerb({
  summary: "Read a workstream's log, oldest first, or append a line to it",
  details:
    "Each list has a cursor. Given to --since, it yields every later entry once, whichever clone wrote it.",
  examples: [
    "log -n 20",
    "log --task parser",
    "log --since 0 --intent task.close --wait",
    `log "Wave 2 is out" --kind driver`,
  ],
  input,

  async run(context, options) {
    if (options.text !== undefined) return append(context, options.text, options);
    const { entries, total, ...page } = await read(context, options);
    const items = entries.map((entry) => logView(page.workstream, entry));
    return { ...list(items, total), ...page };
  },

  text(result, options) {
    if ("appended" in result) return `Logged in ${result.workstream}.`;
    return [
      result.total === 0 && (result.timedOut ? "Timed out with no entry." : "No entries."),
      logRows(result.items),
      cutNotice(result),
      (options.wait || options.since !== undefined) && nextLine(goOn(result, options)),
    ];
  },

  exitCode: (result) => ("timedOut" in result && result.timedOut ? EXIT.timeout : EXIT.ok),

  follow: (context, options) =>
    options.tail && options.text === undefined ? tail(context, options) : undefined,
});
