import type { Context } from "../../flows/context.ts";
import { chooseWorkstream, readWorkstream } from "../../flows/scope.ts";
import { usageError } from "../../model/errors.ts";
import { checkText } from "../../model/limits.ts";
import { NAME } from "../../model/names.ts";
import { logEntries, newestEntries } from "../../store/log.ts";
import type { LogEntry, Version } from "../../store/version.ts";
import { defineVerb, type Frame, type Input } from "../define.ts";
import { atMost, limit, workstream } from "../fields.ts";
import { cutNotice, list } from "../views/layout.ts";
import { logRows, logView } from "../views/log.ts";

const DEFAULT_COUNT = 50;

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
    help: `how many; ${DEFAULT_COUNT} unless given, or all with --since; 0 is all`,
  },
  since: {
    type: "string",
    placeholder: "cursor",
    help: "only what came after an earlier list's cursor",
  },
  tail: { type: "flag", help: "keep printing entries as they come" },
  kind: { type: "string", help: "the kind of the line to append, or of the lines to show" },
  intent: {
    type: "string",
    help: "only this intent, such as task.close, or this family, such as task",
  },
  group: { type: "string", placeholder: "id", help: "only the ops of one command" },
  workstream,
} as const;
type LogInput = Input<typeof input>;

async function append(context: Context, text: string, { kind = "message", ...rest }: LogInput) {
  const reading = (["tail", "limit", "since", "intent", "group"] as const).find(
    (key) => (rest[key] ?? false) !== false,
  );
  if (reading) {
    throw usageError(
      "usage",
      `--${reading} reads the log, but ${JSON.stringify(text.slice(0, 40))} would be appended to it. For a count, use -n.`,
    );
  }
  if (!NAME.test(kind))
    throw usageError(
      "bad_name",
      `${JSON.stringify(kind)} is not a valid kind. Use a lower-case word.`,
    );
  const workstream = await chooseWorkstream(context, rest.workstream);
  await context.write(workstream, {
    intent: "log.append",
    apply(plan) {
      plan.line = { text: checkText("note", text), kind };
      plan.summary = `${kind}: ${text}`;
    },
  });
  return { appended: true, workstream, kind };
}

async function read(
  { store }: Context,
  version: Version,
  { since, kind, intent, group, limit }: LogInput,
) {
  const count = atMost(limit ?? (since === undefined ? DEFAULT_COUNT : 0));
  const result = (entries: LogEntry[], total: number) => ({
    ...list(
      entries.toReversed().map((entry) => logView(version.workstream, entry)),
      total,
    ),
    cursor: version.tip,
  });
  if ((since ?? kind ?? intent ?? group) === undefined) {
    return result(await newestEntries(store, version, count), version.count);
  }
  if (
    since !== undefined &&
    !(/^[0-9a-f]{40,64}$/.test(since) && (await (await store.database()).objects.find(since)))
  ) {
    throw usageError(
      "bad_cursor",
      `${JSON.stringify(since)} is not a cursor from this clone's log.`,
    );
  }
  const entries: LogEntry[] = [];
  let total = 0;
  for await (const entry of logEntries(store, version, { after: since })) {
    const matches =
      (!kind || (entry.kind ?? "event") === kind) &&
      (!intent || `${entry.intent}.`.startsWith(`${intent}.`)) &&
      (!group || entry.group.startsWith(group));
    if (matches && ++total <= count) entries.push(entry);
  }
  return result(entries, total);
}

async function* tail(context: Context, options: LogInput): AsyncGenerator<Frame> {
  const { versionsOf } = await import("../../flows/wait.ts");
  let next = { ...options, limit: options.limit ?? (options.since ? 0 : 10) };
  for await (const version of versionsOf(context, options.workstream)) {
    const { items, cursor } = await read(context, version, next);
    for (const item of items) yield { json: item, text: logRows([item]) };
    next = { ...next, since: cursor ?? undefined, limit: 0 };
  }
}

export default defineVerb({
  summary: "Read a workstream's log, oldest first, or append a line to it",
  examples: ["log -n 20", "log --intent task.close --tail", `log "Wave 2 is out" --kind driver`],
  input,

  run: async (context, options) =>
    options.text === undefined
      ? read(context, await readWorkstream(context, options.workstream), options)
      : append(context, options.text, options),

  text(result) {
    if ("appended" in result) return `Logged in ${result.workstream}.`;
    return result.total === 0 ? "No entries." : [logRows(result.items), cutNotice(result)];
  },

  follow: (context, options) =>
    options.tail && options.text === undefined ? tail(context, options) : undefined,
});
