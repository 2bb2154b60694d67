import type { Context } from "../../flows/context.ts";
import { namedWorkstream } from "../../flows/scope.ts";
import { step } from "../../model/command.ts";
import { notFound } from "../../model/errors.ts";
import { requireLive } from "../../model/lookup.ts";
import { plural } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit, workstream } from "../fields.ts";
import { cutNotice, list, nextLine } from "../views/layout.ts";
import { type ConflictView, conflictLine, conflictView } from "./conflict-view.ts";

/** Those of torn-down workstreams too: they may hold the only copy of what was lost. */
async function standing(context: Context, flag: string | undefined): Promise<ConflictView[]> {
  const named = namedWorkstream(context, flag);
  const versions = named ? [await context.store.read(named)] : await context.store.readAll();
  for (const version of versions) if (!version.tip) requireLive(version);
  return versions.flatMap(({ workstream, state }) =>
    state.conflicts().map((conflict) => conflictView(workstream, conflict)),
  );
}

async function acknowledge(context: Context, views: ConflictView[]): Promise<void> {
  const ids = new Set(views.map(({ id }) => id));
  for (const name of new Set(views.map((view) => view.workstream))) {
    await context.write(name, {
      intent: "conflicts.ack",
      anyLife: true,
      apply(plan) {
        for (const before of plan.state.conflicts().filter(({ id }) => ids.has(id))) {
          plan.apply({ kind: "conflict", id: before.id, before, after: null });
        }
        plan.summary = `acknowledge ${plural(plan.changes.length, "conflict")}`;
      },
    });
  }
}

export default defineVerb({
  summary: "List the changes that a sync could not apply, or acknowledge them",
  details:
    "With --json each record holds the losing value whole, in `change.after`. Without a workstream it covers them all, torn down or not. An acknowledged record stays in the log.",
  examples: ["conflicts", "conflicts --ack"],
  input: {
    ids: { type: "list", positional: true, help: "only the records with these ids" },
    ack: { type: "flag", help: "acknowledge them, for every clone" },
    limit: limit(20),
    workstream,
  },

  async run(context, { ids, ack, limit, workstream }) {
    const views = (await standing(context, workstream)).filter(
      ({ id }) => ids?.includes(id) ?? true,
    );
    const unknown = ids?.find((wanted) => !views.some(({ id }) => id === wanted));
    if (unknown !== undefined) {
      const see = step("list them", "conflicts");
      throw notFound("conflict_not_found", `No conflict has the id ${unknown}.`, see);
    }
    if (ack) await acknowledge(context, views);
    return { ...list(views.slice(0, atMost(limit)), views.length), acknowledged: ack };
  },

  text(result, { ids = [], workstream }) {
    if (result.total === 0) return "No conflicts.";
    if (result.acknowledged) return `Acknowledged ${plural(result.total, "conflict")}.`;
    const scope = workstream ? ["-w", workstream] : [];
    return [
      result.items.map((view) => `${view.id}  ${conflictLine(view)}`),
      cutNotice(result),
      nextLine(step("once you have seen to them", "conflicts", ...ids, "--ack", ...scope)),
    ];
  },
});
