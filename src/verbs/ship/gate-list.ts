import { listGates } from "../../flows/ship/gate-list.ts";
import { formatDuration } from "../../model/duration.ts";
import { oneLine } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit } from "../fields.ts";
import { indent, isoTime, list, minute } from "../views/layout.ts";

export default defineVerb({
  summary: "List the gates, with how long their recent runs took",
  examples: ["gate list", "gate list -n 30"],
  input: { limit: { ...limit(8), help: "how many runs of each gate; 0 is all of the last 500" } },

  async run(context, input) {
    const { gates, retired } = await listGates(context);
    const items = gates.map(({ gate, onTarget, runs }) => ({
      ...gate,
      budgetMs: gate.budgetMs ?? null,
      report: gate.report ?? null,
      onTarget,
      runs: runs.slice(-atMost(input.limit)).map(({ commit, result, durationMs, tests, at }) => ({
        ...{ commit, result, durationMs, tests: tests ?? null, at: isoTime(at) },
        overBudget: durationMs > (gate.budgetMs ?? Number.POSITIVE_INFINITY),
      })),
    }));
    return {
      ...list(items),
      retired: retired.map(({ gate, reason = "", actor, at }) => ({
        name: gate,
        why: reason,
        actor,
        at: isoTime(at),
      })),
    };
  },

  text: ({ items, retired }) => [
    items.length === 0 && "There is no gate.",
    items.map(({ name, command, fast, budgetMs, onTarget, runs }) => {
      const budget = budgetMs ? `, budget ${formatDuration(budgetMs)}` : "";
      const times = runs.map(
        ({ durationMs, result, overBudget }) =>
          formatDuration(durationMs) +
          (result === "fail" ? " (failed)" : overBudget ? " (over)" : ""),
      );
      return [
        `${name} (${fast ? "fast" : "slow"}${budget}): ${oneLine(command, 100)}`,
        indent(
          `On the target: ${onTarget}. ${runs.length > 0 ? `Runs, oldest first: ${times.join(", ")}` : "No runs."}`,
        ),
      ];
    }),
    retired
      .slice(-5)
      .map(
        ({ name, why, actor, at }) =>
          `Retired ${name}, ${minute(at)}, by ${oneLine(actor, 40)}: ${oneLine(why, 100)}`,
      ),
  ],
});
