import { readTask } from "../../flows/scope.ts";
import { blockersOf, dependentsOf } from "../../model/queries.ts";
import { oneLine, plural, shortId, someOf } from "../../model/text.ts";
import { defineVerb } from "../define.ts";
import { taskName, workstream } from "../fields.ts";
import { indent, table } from "../views/layout.ts";
import { nameOf, noteLines, noteView, phaseText, type TaskView, taskView } from "../views/task.ts";

const NOTES_IN_JSON = 50;
const NOTES_IN_TEXT = 5;
const NOTE_WIDTH = 600;

export default defineVerb({
  summary: "Show a task, its edges and its latest notes",
  details: `JSON holds the latest ${NOTES_IN_JSON} notes, and \`noteCount\`. \`task notes\` gives them all.`,
  examples: ["task show parser"],
  input: { name: taskName, workstream },

  async run(context, input) {
    const { version, task } = await readTask(context, input);
    const { state } = version;
    return {
      task: taskView(version, task),
      blockers: blockersOf(state, task).map((other) => taskView(version, other)),
      dependents: dependentsOf(state, task).map((other) => taskView(version, other)),
      notes: state.notes(task.id, NOTES_IN_JSON).map(noteView),
      noteCount: state.noteCount(task.id),
    };
  },

  text({ task, blockers, dependents, notes, noteCount }) {
    const related = (tasks: TaskView[]) =>
      someOf(tasks.map(({ name, substate }) => `${name} (${substate})`));
    const facts = [
      ["state", phaseText(task)],
      ["owner", oneLine(task.owner ?? "")],
      ["worth", `impact ${task.impact}, effort ${task.effortDays}d`],
      ["blocked by", related(blockers)],
      ["blocks", related(dependents)],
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
