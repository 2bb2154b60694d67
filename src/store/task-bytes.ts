// An umbrella's record lists thousands of ids, which cbor-x would take one character at a time.
import type { Task } from "../model/task.ts";
import { MANY_BLOCKERS } from "../model/wide-task.ts";
import { decode, encode, encodeIds } from "./cbor.ts";
import { withField } from "./plain-cbor.ts";

const LARGE_RECORD = 4096;

const withBlockers = (record: Uint8Array, ids: string[]) =>
  withField(Buffer.from(record), encode("blockedBy"), encodeIds(ids));

export function encodeTask(task: Task): Uint8Array {
  if (task.blockedBy.length <= MANY_BLOCKERS) return encode(task);
  return withBlockers(encode({ ...task, blockedBy: [] }), task.blockedBy);
}

export function idOfStored(record: Uint8Array): string {
  return (decode(record.length > LARGE_RECORD ? withBlockers(record, []) : record) as Task).id;
}
