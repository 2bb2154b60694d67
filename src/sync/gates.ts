import { gitUser } from "../config/settings.ts";
import { readRef } from "../git/refs.ts";
import { isAncestor } from "../git/revisions.ts";
import { gitLines } from "../git/run.ts";
import { plural } from "../model/text.ts";
import type { Database } from "../store/database.ts";
import { FILES, GATES_REF } from "../store/format.ts";
import { checkGatesFormat, GATE_RECORD_PATH, parseGateRecord } from "../store/gate-records.ts";
import { malformed } from "../store/records.ts";
import type { Writer } from "../store/transaction.ts";

interface Difference {
  path: string;
  ours: string | null;
  theirs: string | null;
}

/** Makes our gate records the union of both, in a commit that descends from `theirs`. */
export async function mergeGates(writer: Writer, theirs: string): Promise<void> {
  const database = await writer.store.database();
  for (;;) {
    const ours = await readRef(database.repo, GATES_REF);
    if (ours === theirs) return;
    await checkGatesFormat(database.objects, theirs);
    const differences = await compare(database, ours, theirs);
    await checkRecords(database, differences);
    const merged = ours ? await union(writer, ours, theirs, differences) : theirs;
    if (merged === ours) return;
    if (await database.moveRefs(writer.settings, { ref: GATES_REF, from: ours, to: merged }))
      return;
  }
}

async function union(writer: Writer, ours: string, theirs: string, differences: Difference[]) {
  const { store, settings, actor } = writer;
  const database = await store.database();
  const missing = differences.filter((each) => !each.theirs && GATE_RECORD_PATH.test(each.path));
  if (missing.length === 0) return theirs;
  const isAhead =
    missing.length === differences.length && (await isAncestor(store.repo, theirs, ours));
  if (isAhead) return ours;
  const files = missing.map(
    async (each) => [each.path, await database.objects.read(each.ours ?? "", "blob")] as const,
  );
  return database.writeCommit(settings, {
    parents: [theirs, ours],
    files: new Map(await Promise.all(files)),
    message: `merge ${plural(missing.length, "gate record")}\n`,
    author: { name: actor, email: gitUser(settings, store.repo).email, at: Date.now() },
  });
}

async function compare({ repo }: Database, ours: string | null, theirs: string) {
  const empty = () => gitLines(repo, ["hash-object", "-t", "tree", "--stdin"]);
  const from = ours ? [ours] : await empty();
  const fields = await gitLines(repo, ["diff-tree", "-r", "-z", "--no-renames", ...from, theirs]);
  const differences: Difference[] = [];
  for (let i = 0; i < fields.length; i += 2) {
    const [, , before = "", after = "", status] = (fields[i] ?? "").split(" ");
    const path = fields[i + 1] ?? "";
    if (path === FILES.format) continue;
    differences.push({
      path,
      ours: status === "A" ? null : before,
      theirs: status === "D" ? null : after,
    });
  }
  return differences;
}

async function checkRecords({ objects }: Database, differences: Difference[]): Promise<void> {
  const checks = differences.map(async ({ path, theirs }) => {
    if (!theirs || parseGateRecord(path, await objects.read(theirs, "blob"))) return;
    throw malformed(GATES_REF, `${JSON.stringify(path)} is not a gate record that belongs there`);
  });
  await Promise.all(checks);
}
