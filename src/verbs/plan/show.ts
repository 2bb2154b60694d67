import { readTask } from "../../flows/scope.ts";
import { tasksById } from "../../model/state.ts";
import { oldestFirst } from "../../model/task.ts";
import { oneLine, plural, shortId, someOf } from "../../model/text.ts";
import { blockerCount, firstBlockers, MANY_BLOCKERS } from "../../model/wide-task.ts";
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
    const dependents = state.dependents(task.id);
    const views = (ids: string[]) =>
      tasksById(state, ids)
        .sort(oldestFirst)
        .map((other) => taskView(version, other));
    const line = (ids: string[], count: number) =>
      someOf(
        views(ids).map(({ name, substate }) => `${name} (${substate})`),
        RELATED_IN_TEXT,
        count,
      );
    const shown = {
      task: taskView(version, task),
      // Text names only a few, so an umbrella's thousands are read only for JSON.
      get blockers() {
        return views(task.blockedBy);
      },
      get dependents() {
        return views(dependents);
      },
      notes: state.notes(task.id, NOTES_IN_JSON).map(noteView),
      noteCount: state.noteCount(task.id),
    };
    edgeLines.set(shown, () => [
      ["blocked by", line(firstBlockers(task, MANY_BLOCKERS), blockerCount(task))],
      ["blocks", line(dependents.toSorted().slice(0, MANY_BLOCKERS), dependents.length)],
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
