import type { NewCommit } from "../git/commit-writer.ts";
import type { ObjectReader } from "../git/objects.ts";
import type { Tree, TreeEntry } from "../git/tree.ts";
import type { Delta } from "../model/draft.ts";
import { groupBy } from "../model/group-by.ts";
import type { Op } from "../model/op.ts";
import type { Note } from "../model/task.ts";
import { compareText } from "../model/text.ts";
import { decode, encode, listOf } from "./cbor.ts";
import {
  FILES,
  FORMAT_VERSION,
  MAX_INLINE_CHANGES,
  NOTE_PAGE_SIZE,
  noteKey,
  openPageSize,
  shardOf,
  taskPath,
} from "./format.ts";
import { itemsOf } from "./plain-cbor.ts";
import { encodeTask, idOfStored } from "./task-bytes.ts";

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
  if (delta.conflicts)
    files.set(FILES.conflicts, delta.conflicts.length > 0 ? encode(delta.conflicts) : null);
  await Promise.all([
    editTasks(objects, root, delta, files),
    editNotes(objects, root, delta, files),
  ]);
  return files;
}

const listFile = (records: Uint8Array[]) => (records.length > 0 ? listOf(records) : null);

/** The bytes of a file's records. They were checked when the parent's state was read. */
async function readList(objects: ObjectReader, entry: TreeEntry | undefined): Promise<Buffer[]> {
  return (entry && itemsOf(await objects.read(entry.oid, "blob"))) ?? [];
}

async function editTasks(objects: ObjectReader, root: Tree, delta: Delta, files: Files) {
  if (delta.tasks.length === 0) return;
  const shards = await objects.tree(root.get(FILES.tasks)?.oid);
  const edits = [...groupBy(delta.tasks, ([id]) => shardOf(id))].map(async ([shard, inShard]) => {
    const stored = await objects.tree(shards.get(shard)?.oid);
    const inFiles = [...groupBy(inShard, ([id]) => taskPath(id))].map(async ([path, changed]) => {
      const ids = new Set(changed.map(([id]) => id));
      const tasks = (await readList(objects, stored.get(path.slice(shard.length + 1))))
        .map((bytes: Uint8Array) => ({ id: idOfStored(bytes), bytes }))
        .filter(({ id }) => !ids.has(id))
        .concat(changed.flatMap(([id, task]) => (task ? { id, bytes: encodeTask(task) } : [])))
        .sort((a, b) => compareText(a.id, b.id));
      files.set(`${FILES.tasks}/${path}`, listFile(tasks.map(({ bytes }) => bytes)));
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
    const numbers = [...stored.keys()].map(Number);
    const pathOf = (page: number) => `${FILES.notes}/${shard}/${page}`;

    const gone = new Set(removed.get(shard)?.map(noteKey));
    for (const page of gone.size > 0 ? numbers : []) {
      const notes = await readList(objects, stored.get(String(page)));
      const kept = notes.filter((bytes) => !gone.has(noteKey(decode(bytes) as Note)));
      if (kept.length < notes.length) files.set(pathOf(page), listFile(kept));
    }

    const fresh = (added.get(shard) ?? []).map(encode);
    if (fresh.length === 0) return;
    let page = numbers.reduce((a, b) => Math.max(a, b), 0);
    const entry = stored.get(String(page));
    let old = entry && (await objects.read(entry.oid, "blob"));
    const isClosed = old && (files.has(pathOf(page)) || old.length >= openPageSize(numbers.length));
    if (isClosed) [page, old] = [page + 1, undefined];
    for (let next = 0; next < fresh.length; [page, old] = [page + 1, undefined]) {
      const first = next;
      for (let size = 0; size < NOTE_PAGE_SIZE && next < fresh.length; next++)
        size += fresh[next]?.length ?? 0;
      files.set(
        pathOf(page),
        listOf([...((old && itemsOf(old)) ?? []), ...fresh.slice(first, next)]),
      );
    }
  });
  await Promise.all(edits);
}
