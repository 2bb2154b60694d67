import type { Store } from "../store/store.ts";
import type { Version } from "../store/version.ts";
import { History } from "./history.ts";

/** More would take longer to read than a fetch that finds nothing to merge. */
const MAX_OPS = 250;

/** Reads what a merge of our unpublished ops will need, as far as that is known before the fetch. */
export async function readAhead(store: Store, ours: Version, lastSeen: string): Promise<History> {
  const database = await store.database();
  const objects = database.objects.remembering();
  const records = await database.records(ours.workstream, objects);
  const history = new History(records);
  const ahead = ours.count - (await records.header(lastSeen)).count;
  if (ahead > 0 && ahead <= MAX_OPS) await history.compare(ours.tip, lastSeen);
  return history;
}
