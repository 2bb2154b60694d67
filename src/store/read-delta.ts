import { changedNames, type Tree } from "../git/tree.ts";
import { dependencyOrder } from "../model/cycles.ts";
import { type Delta, Draft } from "../model/draft.ts";
import { equal } from "../model/equal.ts";
import type { State } from "../model/state.ts";
import type { Note, Task } from "../model/task.ts";
import { decode, listOf } from "./cbor.ts";
import { FILES, noteKey, shardOf, taskPath } from "./format.ts";
import { itemsOf } from "./plain-cbor.ts";
import { malformed, type RecordReader } from "./records.ts";

const PAGE = /^(0|[1-9]\d{0,8})$/;

/**
 * How the state in commit `to` differs from `base`, the state in commit `from`. Reads only the
 * shards that differ, and refuses a state that breaks the format's rules.
 */
export async function readDelta(
  records: RecordReader,
  base: State,
  from: string | null,
  to: string,
): Promise<Delta> {
  const { objects } = records;
  const [oldRoot, newRoot] = await Promise.all([objects.root(from), records.root(to)]);
  const refuse = (problem: string) => malformed(`Workstream ${records.workstream}`, problem);
  const differs = (name: string) => oldRoot.get(name)?.oid !== newRoot.get(name)?.oid;
  const open = ([before, after]: Pair<Tree>, name: string): Promise<Pair<Tree>> =>
    Promise.all([objects.tree(before.get(name)?.oid), objects.tree(after.get(name)?.oid)]);
  const fileIn = (folder: Tree, name: string) => {
    const entry = folder.get(name);
    return entry && objects.read(entry.oid, "blob");
  };

  /** The records that went and came in each shard that differs. */
  async function compare<Item extends Task | Note>(
    kind: "tasks" | "notes",
    belongs: (item: Item, shard: string, file: string) => boolean,
    isInBase: (item: Item) => boolean,
  ): Promise<{ gone: Item[]; come: Item[] }[]> {
    const shards = await open([oldRoot, newRoot], kind);
    const comparisons = changedNames(...shards).map(async (shard) => {
      const folder = await open(shards, shard);
      const keyOf = (item: Item) => (kind === "notes" ? noteKey(item as Note) : item.id);
      const [before, after] = [new Map<string, Item>(), new Map<string, Item>()];
      const files = changedNames(...folder).map(async (name) => {
        const [old, now] = await Promise.all([fileIn(folder[0], name), fileIn(folder[1], name)]);
        if (now && kind === "notes" && !PAGE.test(name))
          throw refuse(`a page in notes/${shard} is not named by a number`);
        return { name, ...differingItems<Item>(records, kind, old, now) };
      });
      const differences = await Promise.all(files);
      for (const item of differences.flatMap(({ went }) => went)) before.set(keyOf(item), item);
      for (const { name, came } of differences) {
        for (const item of came) {
          const key = keyOf(item);
          if (!belongs(item, shard, name))
            throw refuse(`${item.id} does not belong in ${kind}/${shard}/${name}`);
          if (after.has(key) || (from && !before.has(key) && isInBase(item)))
            throw refuse(`an id appears twice in ${kind}/${shard}`);
          after.set(key, item);
        }
      }
      const only = (here: Map<string, Item>, there: Map<string, Item>) =>
        [...here.values()].filter((item) => !equal(item, there.get(keyOf(item))));
      return { gone: only(before, after), come: only(after, before) };
    });
    return Promise.all(comparisons);
  }

  const noteIds = new Map<string, Set<string>>();
  const hasNote = ({ id, task }: Note) => {
    const ids = noteIds.get(task) ?? new Set(base.notes(task).map((note) => note.id));
    noteIds.set(task, ids);
    return ids.has(id);
  };
  const [tasks, notes] = await Promise.all([
    compare<Task>(
      FILES.tasks,
      ({ id }, shard, file) => taskPath(id) === `${shard}/${file}`,
      ({ id }) => !!base.task(id),
    ),
    compare<Note>(FILES.notes, ({ task }, shard) => shardOf(task) === shard, hasNote),
  ]);

  const changed = new Map<string, Task | null>();
  for (const { id } of tasks.flatMap(({ gone }) => gone)) changed.set(id, null);
  for (const task of tasks.flatMap(({ come }) => come)) changed.set(task.id, task);
  const delta: Delta = {
    tasks: [...changed],
    addedNotes: notes.flatMap(({ come }) => come),
    removedNotes: notes.flatMap(({ gone }) => gone).map(({ id, task }) => ({ id, task })),
  };
  if (!from || differs(FILES.workstream)) {
    delta.workstream = await records.read("workstream", newRoot.get(FILES.workstream));
  }
  if (differs(FILES.conflicts)) {
    const entry = newRoot.get(FILES.conflicts);
    delta.conflicts = entry ? await records.read("conflicts", entry) : [];
  }
  const problem = brokenRule(base, delta, !from);
  if (problem) throw refuse(problem);
  return delta;
}

/** The items that went from a file, which were checked before, and those that came. */
function differingItems<Item extends Task | Note>(
  records: RecordReader,
  kind: "tasks" | "notes",
  old: Buffer | undefined,
  now: Buffer | undefined,
): { went: Item[]; came: Item[] } {
  const compared = (went?: Buffer, came?: Buffer) => ({
    went: (went ? decode(went) : []) as Item[],
    came: (came ? records.parse(kind, came) : []) as Item[],
  });
  const [before, after] = old && now ? [itemsOf(old), itemsOf(now)] : [];
  if (!before || !after) return compared(old, now);

  // Most of a file stays as it was, and need not be decoded.
  const left = new Map(before.map((bytes) => [bytes.toString("latin1"), bytes]));
  const fresh = after.filter((bytes) => !left.delete(bytes.toString("latin1")));
  return compared(listOf([...left.values()]), listOf(fresh));
}

type Pair<T> = [before: T, after: T];

function brokenRule(base: State, delta: Delta, isWhole: boolean): string | undefined {
  const state = new Draft(base, delta);
  const changed = new Set(delta.tasks.map(([id]) => id));
  const withNewEdges: string[] = [];
  for (const [id, task] of delta.tasks) {
    if (!task) {
      const isUsed = state.dependents(id).length > 0 || state.noteCount(id) > 0;
      if (isUsed) return `an edge or a note points at the deleted task ${id}`;
      continue;
    }
    const holder = base.idOf(task.name);
    if (state.idOf(task.name) !== id || (holder && !changed.has(holder))) {
      return `two tasks are named ${task.name}`;
    }
    if (equal(task.blockedBy, base.task(id)?.blockedBy ?? [])) continue;
    if (task.blockedBy.some((blocker) => !state.task(blocker))) {
      return `task ${task.name} is blocked by a task that does not exist`;
    }
    withNewEdges.push(id);
  }
  const orphan = delta.addedNotes.find((note) => !state.task(note.task));
  if (orphan) return `note ${orphan.id} belongs to no task`;

  let cycle: string | undefined;
  // Blockers are at hand when every task has just been read; otherwise dependents are in the index.
  dependencyOrder(
    withNewEdges,
    (id) => (isWhole ? (state.task(id)?.blockedBy ?? []) : state.dependents(id)),
    ([id = ""]) => {
      cycle ??= `task ${state.task(id)?.name} is on a cycle`;
    },
  );
  return cycle;
}
