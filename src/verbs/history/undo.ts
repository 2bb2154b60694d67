import { recentCommands } from "../../flows/commands.ts";
import { step } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import { oneLine, plural, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit, workstream, yes } from "../fields.ts";
import { cutNotice, list, minute, nextLine, table } from "../views/layout.ts";
import { logView } from "../views/log.ts";

const OBSTACLES_SHOWN = 10;

export default defineVerb({
  summary: "Reverse one command, or list the latest ones",
  details:
    "The undo is a new op, so it syncs and can itself be undone. It restores the plan only: not panes, folders or pushed commits.",
  examples: ["undo", "undo 3fa85f64", "undo 3fa85f64 --yes"],
  input: {
    group: { type: "string", positional: true, help: "the command's group, or the start of it" },
    yes,
    force: { type: "flag", help: "go through even if later work changed the same fields" },
    offline: { type: "flag", help: "give a task back to its owner without the remote's say" },
    limit: limit(10),
    workstream: { ...workstream, help: "look only in this workstream" },
  },

  async run(context, { group, limit, ...request }) {
    if (group !== undefined) {
      const { undoCommand } = await import("../../flows/history/undo.ts");
      return undoCommand(context, { ...request, group });
    }
    if (request.yes) {
      throw usageError("usage", "Name the command to undo.", step("list the latest", "undo"));
    }
    const commands = await recentCommands(context, request.workstream, atMost(limit));
    const view = (each: (typeof commands)[number]) => ({
      ...logView(each.workstream, each),
      ops: each.ops,
    });
    return list(commands.slice(0, atMost(limit)).map(view), commands.length);
  },

  text(result, { force, offline, workstream }) {
    if ("items" in result) {
      const rows = result.items.map(({ group, at, workstream, actor, summary, ops }) => [
        group.slice(0, 8),
        minute(at),
        workstream,
        oneLine(actor, 24),
        oneLine(summary) + (ops > 1 ? ` (${ops} ops)` : ""),
      ]);
      return rows.length === 0 ? "Nothing to undo." : [table(rows), cutNotice(result)];
    }
    const { group, summaries, changes, forced, notRestored, undone, undoGroup } = result;
    if (changes === 0 && forced.length === 0) return "Nothing to do: it is undone already.";
    const flags = [
      force ? "--force" : [],
      offline ? "--offline" : [],
      workstream ? ["-w", workstream] : [],
    ];
    return [
      `${undone ? "Undid" : "Would undo"}: ${oneLine(someOf(summaries, 3))} (${plural(changes, "change")}).`,
      forced.slice(0, OBSTACLES_SHOWN).map((each) => `Forced: ${each.cause}, so ${each.forced}.`),
      cutNotice({ count: OBSTACLES_SHOWN, total: forced.length }, "--json shows all"),
      notRestored,
      undoGroup && `To redo it: ${step("redo it", "undo", undoGroup, "--yes").command}`,
      !undone && changes > 0 && nextLine(step("undo it", "undo", group, ...flags.flat(), "--yes")),
    ];
  },
});
