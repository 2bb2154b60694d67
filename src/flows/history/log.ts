import { usageError } from "../../model/errors.ts";
import { checkText } from "../../model/limits.ts";
import { requireLive } from "../../model/lookup.ts";
import { NAME } from "../../model/names.ts";
import { newestEntries } from "../../store/log.ts";
import type { LogEntry, Version } from "../../store/version.ts";
import type { Context } from "../context.ts";
import { chooseWorkstream } from "../scope.ts";

export interface LogFilter {
  kind?: string | undefined;
  /** An intent, or a family of them such as `task`. */
  intent?: string | undefined;
  group?: string | undefined;
  actor?: string | undefined;
  /** A task's name. It may have been deleted. */
  task?: string | undefined;
}

export interface LogPage {
  workstream: string;
  /** Oldest first. One that came from the queue has the cursor that follows it. */
  entries: (LogEntry & { cursor?: string })[];
  total: number;
  cursor: string;
}

/** The cursor before the first op. */
export const START = "0";

/** A log can be read after its workstream is torn down. */
export async function readLogged(context: Context, flag: string | undefined): Promise<Version> {
  const version = await context.store.read(await chooseWorkstream(context, flag));
  if (!version.tip) requireLive(version);
  return version;
}

/** The newest entries that match, and a cursor past the whole log. */
export async function latestEvents(
  { store }: Context,
  version: Version,
  filter: LogFilter,
  limit: number,
): Promise<LogPage> {
  const { kind, intent, group, actor, task } = filter;
  const { entries, total } =
    (kind ?? intent ?? group ?? actor ?? task) === undefined
      ? { entries: await newestEntries(store, version, limit), total: version.count }
      : await (await import("./log-search.ts")).search(store, version, filter, limit);
  const { workstream, tip } = version;
  return { workstream, entries: entries.toReversed(), total, cursor: tip ?? START };
}

export async function appendLine(
  context: Context,
  flag: string | undefined,
  { text, kind }: { text: string; kind: string },
): Promise<string> {
  if (!NAME.test(kind)) {
    const shown = JSON.stringify(kind.slice(0, 80));
    throw usageError("bad_name", `${shown} is not a valid kind. Use a lower-case word.`);
  }
  const workstream = await chooseWorkstream(context, flag);
  await context.write(workstream, {
    intent: "log.append",
    apply(plan) {
      plan.line = { text: checkText("note", text), kind };
      plan.summary = `${kind}: ${text}`;
    },
  });
  return workstream;
}
