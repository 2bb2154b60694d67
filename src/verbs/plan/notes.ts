import { readTask } from "../../flows/scope.ts";
import { defineVerb } from "../define.ts";
import { atMost, limit, taskName, workstream } from "../fields.ts";
import { cutNotice, list } from "../views/layout.ts";
import { noteLines, noteView } from "../views/task.ts";

const DEFAULT_COUNT = 50;
const DEFAULT_TEXT = 16_000;

export default defineVerb({
  summary: "Show a task's latest notes, oldest first",
  details: `Without -n it gives the latest ${DEFAULT_COUNT}, and text output cuts long ones.`,
  examples: ["task notes parser", "task notes parser -n 0"],
  input: { name: taskName, limit: { ...limit(0), default: undefined }, workstream },

  async run(context, input) {
    const { version, task } = await readTask(context, input);
    const notes = version.state.notes(task.id, atMost(input.limit ?? DEFAULT_COUNT));
    return list(notes.map(noteView), version.state.noteCount(task.id));
  },

  text(notes, { limit }) {
    if (notes.total === 0) return "No notes.";
    const length = notes.items.reduce((sum, { content }) => sum + content.length, 0);
    if (limit !== undefined || length <= DEFAULT_TEXT)
      return [noteLines(notes.items), cutNotice(notes)];
    return [
      noteLines(notes.items, Math.floor(DEFAULT_TEXT / notes.count)),
      `(${notes.count} of ${notes.total}, cut short; -n 0 shows all in full)`,
    ];
  },
});
