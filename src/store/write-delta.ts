import type { NewCommit } from "../git/commit-writer.ts";
import type { ObjectReader } from "../git/objects.ts";
import type { Tree, TreeEntry } from "../git/tree.ts";
import type { Delta } from "../model/draft.ts";
import { groupBy } from "../model/group-by.ts";
import type { Op } from "../model/op.ts";
import type { Note, Task } from "../model/task.ts";
import { compareText } from "../model/text.ts";
import { decode, encode } from "./cbor.ts";
import {
  FILES,
  FORMAT_VERSION,
  MAX_INLINE_CHANGES,
  NOTE_PAGE_SIZE,
  shardOf,
  taskPath,
} from "./format.ts";

type Files = NewCommit["files"];

/** The files that turn the tree of `parent` into the tree after an op. */
export async function filesAfter(
  objects: ObjectReader,
  parent: string | null,
  op: Op,
  delta: Delta,
): Promise<Files> {
  const root = await objects.root(parent);
  const files: Files = new Map();
  const { changes, ...header } = op;
  const isLarge = changes.length > MAX_INLINE_CHANGES;

  if (!parent) files.set(FILES.format, encode({ version: FORMAT_VERSION }));
  files.set(FILES.op, encode(isLarge ? header : op));
  if (isLarge || root.has(FILES.changes))
    files.set(FILES.changes, isLarge ? encode(changes) : null);
  if (delta.workstream) files.set(FILES.workstream, encode(delta.workstream));
  if (delta.conflicts) files.set(FILES.conflicts, listFile(delta.conflicts));
  await Promise.all([
    editTasks(objects, root, delta, files),
    editNotes(objects, root, delta, files),
  ]);
  return files;
}

const listFile = (items: readonly unknown[]) => (items.length > 0 ? encode(items) : null);

/** The parent's records were checked when its state was read. */
async function readList<T>(objects: ObjectReader, entry: TreeEntry | undefined): Promise<T[]> {
  return entry ? (decode(await objects.read(entry.oid, "blob")) as T[]) : [];
}

async function editTasks(objects: ObjectReader, root: Tree, delta: Delta, files: Files) {
  if (delta.tasks.length === 0) return;
  const shards = await objects.tree(root.get(FILES.tasks)?.oid);
  const edits = [...groupBy(delta.tasks, ([id]) => shardOf(id))].map(async ([shard, inShard]) => {
    const stored = await objects.tree(shards.get(shard)?.oid);
    const inFiles = [...groupBy(inShard, ([id]) => taskPath(id))].map(async ([path, changed]) => {
      const ids = new Set(changed.map(([id]) => id));
      const tasks = (await readList<Task>(objects, stored.get(path.slice(shard.length + 1))))
        .filter(({ id }) => !ids.has(id))
        .concat(changed.map(([, task]) => task).filter((task) => task !== null))
        .sort((a, b) => compareText(a.id, b.id));
      files.set(`${FILES.tasks}/${path}`, listFile(tasks));
    });
    await Promise.all(inFiles);
  });
  await Promise.all(edits);
}

/** New notes go on a shard's last page, so a write costs the same however many notes there are. */
async function editNotes(objects: ObjectReader, root: Tree, delta: Delta, files: Files) {
  const added = groupBy(delta.addedNotes, ({ task }) => shardOf(task));
  const removed = groupBy(delta.removedNotes, ({ task }) => shardOf(task));
  if (added.size + removed.size === 0) return;
  const shards = await objects.tree(root.get(FILES.notes)?.oid);

  const edits = [...new Set([...added.keys(), ...removed.keys()])].map(async (shard) => {
    const stored = await objects.tree(shards.get(shard)?.oid);
    const readPage = (page: number) => readList<Note>(objects, stored.get(String(page)));
    const numbers = [...stored.keys()].map(Number);
    const edited = new Map<number, Note[]>();

    const gone = new Set(removed.get(shard)?.map(({ id }) => id));
    for (const page of gone.size > 0 ? numbers : []) {
      const notes = await readPage(page);
      const kept = notes.filter(({ id }) => !gone.has(id));
      if (kept.length < notes.length) edited.set(page, kept);
    }

    let last = numbers.reduce((a, b) => Math.max(a, b), 0);
    let notes = edited.get(last) ?? (await readPage(last));
    let size = notes.reduce((sum, note) => sum + sizeOf(note), 0);
    for (const note of added.get(shard) ?? []) {
      if (size >= NOTE_PAGE_SIZE) [last, notes, size] = [last + 1, [], 0];
      notes.push(note);
      size += sizeOf(note);
      edited.set(last, notes);
    }
    for (const [page, list] of edited) files.set(`${FILES.notes}/${shard}/${page}`, listFile(list));
  });
  await Promise.all(edits);
}

/** The text, and about 100 bytes for the other fields. */
const sizeOf = (note: Note) => note.content.length + 100;
