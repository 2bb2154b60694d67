import * as v from "valibot";
import { gitUser, type Settings } from "../config/settings.ts";
import type { ObjectReader } from "../git/objects.ts";
import { readRef } from "../git/refs.ts";
import { localPath, type Repository } from "../git/repository.ts";
import { gitLines } from "../git/run.ts";
import { TREE_MODE } from "../git/tree.ts";
import { failure } from "../model/errors.ts";
import type { GateRecord } from "../model/gate.ts";
import { NAME } from "../model/names.ts";
import { shortId } from "../model/text.ts";
import { encode } from "./cbor.ts";
import type { Database } from "./database.ts";
import { FILES, FORMAT_VERSION, GATES_REF } from "./format.ts";
import { parseRecord } from "./records.ts";
import { count, id, oid, SCHEMAS, text, time } from "./schema.ts";

/** A record's path in the tree of `refs/mu/gates/v1`. */
export const GATE_RECORD_PATH = /^[0-9a-f]{2}\/[0-9a-f]{38}([0-9a-f]{24})?\/[0-9a-f]{16}$/;
export const MAX_REASON_LENGTH = 4096;

const SCHEMA = v.object({
  id,
  tree: oid,
  commit: oid,
  gate: v.pipe(v.string(), v.regex(NAME)),
  commandHash: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
  result: v.picklist(["pass", "fail", "retired"]),
  reason: v.optional(text(MAX_REASON_LENGTH)),
  supersedes: v.array(id),
  tests: v.optional(v.object({ passed: count, failed: count, skipped: count })),
  durationMs: count,
  at: time,
  actor: v.string(),
  clone: id,
  platform: text(64),
  signature: v.optional(text(16 * 1024)),
});

const folderOf = (tree: string) => `${tree.slice(0, 2)}/${tree.slice(2)}`;
export const gateRecordPath = ({ tree, id }: GateRecord): string => `${folderOf(tree)}/${id}`;

/** Null unless the bytes are a record that belongs at this path. */
export function parseGateRecord(path: string, bytes: Uint8Array): GateRecord | null {
  try {
    const record = parseRecord<GateRecord>(bytes, SCHEMA, path);
    return gateRecordPath(record) === path ? record : null;
  } catch {
    // Anyone's bad record would otherwise stop every push.
    return null;
  }
}

/** Refuses a commit of the gates ref that is in a format which this version cannot read. */
export async function checkGatesFormat(objects: ObjectReader, tip: string): Promise<void> {
  const entry = (await objects.root(tip)).get(FILES.format);
  if (!entry) return;
  const bytes = await objects.read(entry.oid, "blob");
  const { version } = parseRecord<{ version: number }>(bytes, SCHEMAS.format, GATES_REF);
  if (version === FORMAT_VERSION) return;
  throw failure(
    "newer_format",
    `The gate records are in format version ${version}, and this git mu reads version ` +
      `${FORMAT_VERSION}. Upgrade git mu; nothing was changed.`,
  );
}

/** The records of one tree at a commit of the gates ref, oldest first. */
export async function readGateRecords(
  objects: ObjectReader,
  tip: string | null,
  tree: string,
): Promise<GateRecord[]> {
  if (!tip) return [];
  await checkGatesFormat(objects, tip);
  const entries = [...(await objects.folder(tip, folderOf(tree)))];
  const files = entries.filter(([, { mode }]) => mode !== TREE_MODE);
  const records = await Promise.all(
    // A record that is lost may be the failure that counts, so that is an error.
    files.map(async ([name, { oid }]) => {
      return parseGateRecord(`${folderOf(tree)}/${name}`, await objects.read(oid, "blob")) ?? [];
    }),
  );
  return records.flat().sort((a, b) => a.at - b.at);
}

/** The records that the last `limit` writes added, oldest first. */
export async function recentGateRecords(
  repo: Repository,
  objects: ObjectReader,
  limit: number,
): Promise<GateRecord[]> {
  const tip = await readRef(repo, GATES_REF);
  if (!tip) return [];
  await checkGatesFormat(objects, tip);
  const input = (await gitLines(repo, ["rev-list", "--no-merges", `-${limit}`, tip])).join("\n");
  const diff = ["diff-tree", "--stdin", "--root", "-r", "--no-commit-id", "--name-only"];
  const paths = new Set(await gitLines(repo, diff, { input: `${input}\n` }));
  const records = await Promise.all(
    [...paths]
      .filter((path) => GATE_RECORD_PATH.test(path))
      .map(async (path) => {
        const blob = await objects.find(`${tip}:${path}`);
        return (blob && parseGateRecord(path, blob.content)) ?? [];
      }),
  );
  return records.flat().sort((a, b) => a.at - b.at);
}

/** Adds a record to this clone. When this resolves, it is on disk. */
export async function writeGateRecord(
  database: Database,
  settings: Settings,
  record: GateRecord,
): Promise<void> {
  const { repo, objects } = database;
  const { withLock } = await import("../system/lock.ts");
  // The swap decides; the lock only saves retries.
  await withLock(localPath(repo, "locks", "gate-records"), async () => {
    for (;;) {
      const from = await readRef(repo, GATES_REF);
      if (from) await checkGatesFormat(objects, from);
      const to = await database.writeCommit(settings, {
        parents: from ? [from] : [],
        files: new Map([
          [FILES.format, encode({ version: FORMAT_VERSION })],
          [gateRecordPath(record), encode(record)],
        ]),
        message: `${record.gate}: ${record.result} on tree ${shortId(record.tree)}\n`,
        author: { name: record.actor, email: gitUser(settings, repo).email, at: record.at },
      });
      if (await database.moveRefs(settings, { ref: GATES_REF, from, to })) return;
    }
  });
}
