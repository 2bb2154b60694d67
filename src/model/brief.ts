import { step } from "./command.ts";
import { activeTasks, isSetback } from "./dispatch.ts";
import { reviewedTask } from "./lifecycle.ts";
import { fullName, type NamedState } from "./lookup.ts";
import { blockersOf } from "./queries.ts";
import { isScout, type Note, type Task } from "./task.ts";
import { oneLine, printable, someOf } from "./text.ts";

/** What a brief says that the plan does not hold. */
export interface Surroundings {
  base: string;
  /** The tasks whose unlanded work is in the base. */
  builtOn: string[];
  /** Files in which the earlier attempt conflicts with the base. */
  conflicts: string[];
  target: string;
  baseline: string;
  gates: string[];
  protectedPaths: string[];
  /** For a review: the diff to judge, and whether that leaves out what was judged before. */
  range: { from: string; to: string; since: string | null } | null;
  ownText: string[];
}

/** Keeps a brief well inside the limit on a prompt, however long the notes are. */
const NOTES_BUDGET = 100_000;
const HANDOVERS = 5;

type Paragraph = string | false | null | undefined;

export function briefText(source: NamedState, task: Task, around: Surroundings): string {
  const subject = reviewedTask(source, task);
  const role = subject ? "Review" : isScout(task) ? "Scout" : "Task";
  const notes = source.state.notes(task.id);
  const setback = notes.findLast(isSetback);
  const parts = [
    `# ${role} ${fullName(source, task)}: ${oneLine(task.title)}`,
    section(
      "Notes",
      quoted(
        source,
        task,
        notes.filter((note) => note !== setback),
      ),
    ),
    setback && section("Why it came back", quoted(source, task, [setback])),
    subject
      ? section("What to judge", judging(source, subject, around))
      : section("From the tasks before it", handovers(source, task)),
    section("Where you start", start(task, around)),
    section("Ground", subject || isScout(task) ? [READ_ONLY] : ground(source, task, around)),
    section("In this repository", around.ownText),
    section("Finish", finish(source, task, !!subject)),
  ];
  return printable(parts.filter(Boolean).join("\n\n")).toWellFormed();
}

function section(heading: string, paragraphs: Paragraph[]): Paragraph {
  const lines = paragraphs.filter(Boolean);
  return lines.length > 0 && [`## ${heading}`, ...lines].join("\n");
}

/** The first note, which usually says what is wanted, and as many of the newest as fit. */
function quoted(source: NamedState, task: Task, notes: Note[]): Paragraph[] {
  let room = NOTES_BUDGET;
  const shown = new Map<Note, string>();
  for (const note of [...notes.slice(0, 1), ...notes.slice(1).reverse()]) {
    if (room <= 0) break;
    shown.set(note, note.content.slice(0, Math.min(room, NOTES_BUDGET / 2)));
    room -= (shown.get(note)?.length ?? 0) + note.author.length;
  }
  const all = step("", "task notes", fullName(source, task), "-n", "0").command;
  return [
    ...notes.map((note) => {
      const text = shown.get(note)?.trimEnd().replaceAll("\n", "\n  ");
      return text && `- ${oneLine(note.author, 64)}: ${text}`;
    }),
    notes.some((note) => shown.get(note) !== note.content) && `These are cut. Read all: ${all}`,
  ];
}

function handovers({ state }: NamedState, task: Task): Paragraph[] {
  return blockersOf(state, task)
    .slice(-HANDOVERS)
    .map(({ id, name }) => {
      const report = state.notes(id).findLast(({ kind }) => kind === "evidence");
      return report && `- ${name}: ${oneLine(report.content, 500)}`;
    });
}

function judging(source: NamedState, subject: Task, { range }: Surroundings): Paragraph[] {
  return [
    `The work of ${subject.name}: ${oneLine(subject.title)}`,
    range && `Read it: git diff ${range.from} ${range.to}`,
    range?.since && "That leaves out what this review judged before.",
    "Look for what is wrong, untested or missing. Check its author's claims yourself.",
    ...quoted(source, subject, source.state.notes(subject.id)),
  ];
}

function start(task: Task, around: Surroundings): Paragraph[] {
  const { base, builtOn, conflicts, target, baseline, gates } = around;
  const under = builtOn.length > 0 ? ` with the work of ${someOf(builtOn)}` : "";
  return [
    `You have your own git worktree. Its base is ${base}: ${target}${under}.`,
    task.progress.work &&
      !task.progress.landed &&
      (conflicts.length > 0
        ? `Your earlier attempt conflicts with it in ${someOf(conflicts, 20)}. Resolve that, then: git cherry-pick --continue`
        : "The earlier attempt is on top. Mend it; do not start again."),
    `Baseline: ${baseline}.`,
    ...gates.map((gate) => `Gate ${gate}`),
  ];
}

const READ_ONLY = "Commit nothing, and leave no edits.";

function ground({ state }: NamedState, task: Task, around: Surroundings): Paragraph[] {
  const others = activeTasks(state).filter(({ id, files }) => id !== task.id && files.length > 0);
  const taken = others.map(({ name, files }) => `${someOf(files)} (${name})`);
  return [
    `Yours: ${someOf(task.files, 200) || "what the task needs, and no more"}`,
    taken.length > 0 && `Not yours, since others are at work there: ${someOf(taken, 20)}`,
    `Never write: ${[...around.protectedPaths, "anything outside your worktree"].join(", ")}`,
  ];
}

function finish(source: NamedState, task: Task, isReview: boolean): Paragraph[] {
  const close = step("", "task close", fullName(source, task)).command;
  const found = isReview || isScout(task) ? "what you found" : "what changed";
  return [
    !isReview &&
      !isScout(task) &&
      "Run the gates, commit all your work, and leave the worktree clean. Do not push, merge or switch branches.",
    `Report ${found}, what you could not verify, and what you learned that the task did not predict.`,
    "If you cannot finish, say what you need, and stop.",
    isReview && `To reject the work: ${close} --as rejected --why '<what must change>'`,
    isReview ? "To approve it, your last command is:" : "Your last command is:",
    `${close} --evidence '<your report>'`,
  ];
}
