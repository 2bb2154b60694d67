import { readTask } from "../../flows/scope.ts";
import {
  blockersOf,
  dependentsOf,
  oldestBlockers,
  oldestDependents,
  type Page,
} from "../../model/queries.ts";
import type { Task } from "../../model/task.ts";
import { oneLine, plural, shortId, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";
import { indent, table } from "../views/layout.ts";
import { nameOf, noteLines, noteView, phaseText, taskView } from "../views/task.ts";

const NOTES_IN_JSON = 50;
const NOTES_IN_TEXT = 5;
const NOTE_WIDTH = 600;
const RELATED_IN_TEXT = 8;

/** The rows of text that tell of a result's edges. */
const edgeLines = new WeakMap<object, () => string[][]>();

export default defineVerb({
  summary: "Show a task, its edges and its latest notes",
  details: `JSON holds the latest ${NOTES_IN_JSON} notes, and \`noteCount\`. \`task notes\` gives them all.`,
  examples: ["task show parser"],
  input: { name: taskName, workstream },

  async run(context, input) {
    const { version, task } = await readTask(context, input);
    const { state } = version;
    const views = (tasks: Task[]) => tasks.map((other) => taskView(version, other));
    const line = ({ tasks, total }: Page) =>
      someOf(
        tasks.map(({ name, progress }) => `${name} (${progress.substate})`),
        RELATED_IN_TEXT,
        total,
      );
    const shown = {
      task: taskView(version, task),
      // Text names only a few, so an umbrella's thousands are read only for JSON.
      get blockers() {
        return views(blockersOf(state, task));
      },
      get dependents() {
        return views(dependentsOf(state, task));
      },
      notes: state.notes(task.id, NOTES_IN_JSON).map(noteView),
      noteCount: state.noteCount(task.id),
    };
    edgeLines.set(shown, () => [
      ["blocked by", line(oldestBlockers(state, task, RELATED_IN_TEXT))],
      ["blocks", line(oldestDependents(state, task, RELATED_IN_TEXT))],
    ]);
    return shown;
  },

  text(result) {
    const { task, notes, noteCount } = result;
    const facts = [
      ["state", phaseText(task)],
      ["owner", oneLine(task.owner ?? "")],
      ["worth", `impact ${task.impact}, effort ${task.effortDays}d`],
      ...(edgeLines.get(result)?.() ?? []),
      ["reviews", task.reviews ?? ""],
      ["files", oneLine(someOf(task.files))],
      ["labels", oneLine(someOf(task.labels))],
      ["commits", someOf(task.commits.map(shortId))],
      ["landed as", shortId(task.landed ?? "")],
    ];
    const shown = notes.slice(-NOTES_IN_TEXT);
    const isCut =
      shown.length < noteCount || shown.some(({ content }) => content.length > NOTE_WIDTH);
    return [
      `${task.name}: ${oneLine(task.title)}`,
      indent(table(facts.filter(([, value]) => value))),
      noteLines(shown, NOTE_WIDTH),
      isCut &&
        `(${shown.length} of ${plural(noteCount, "note")}; all, in full: git mu task notes ${nameOf(task)} -n 0)`,
    ];
  },
});
