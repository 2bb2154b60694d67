import { Decoder, Encoder } from "cbor-x";
import { ID_LENGTH } from "../model/task.ts";

const encoder = new Encoder({ useRecords: false, variableMapSize: true });
// cbor-x's types lack `int64AsNumber`.
const decoding = { useRecords: false, mapsAsObjects: true, int64AsNumber: true };
const decoder = new Decoder(decoding);

const LONG_LIST = 2000;
/** The head of an array is that of its length as an integer, with these bits set. */
const ARRAY_TYPE = 0x80;
const TEXT_TYPE = 0x60;
/** The one byte before an id. */
const ID_HEAD = String.fromCharCode(TEXT_TYPE | ID_LENGTH);

/** Plain RFC 8949 with sorted keys, so that equal values give equal bytes. */
export function encode(value: unknown): Uint8Array {
  if (!Array.isArray(value) || value.length < LONG_LIST) return encoder.encode(canonical(value));
  // Item by item, each sorted copy dies young, and the encoder's buffer stays small.
  return listOf(value.map(encode));
}

/** The array of these encoded items. */
export const listOf = (items: Uint8Array[]): Buffer =>
  Buffer.concat([listHead(items.length), ...items]);

/** What `encode` gives for ids, far sooner. */
export function encodeIds(ids: readonly string[]): Buffer {
  const items = ids.length > 0 ? ID_HEAD + ids.join(ID_HEAD) : "";
  return Buffer.concat([listHead(ids.length), Buffer.from(items, "latin1")]);
}

function listHead(length: number): Buffer {
  const head = Buffer.from(encoder.encode(length));
  head[0] = head.readUint8() | ARRAY_TYPE;
  return head;
}

export function decode(bytes: Uint8Array): unknown {
  return decoder.decode(bytes);
}

function canonical(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  // cbor-x would write a large integer, such as a time, as a float.
  if (typeof value === "number") {
    return Number.isSafeInteger(value) && Math.abs(value) >= 2 ** 32 ? BigInt(value) : value;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.length > 0 ? value.map(canonical) : value;
  const sorted: Record<string, unknown> = {};
  for (const key of sortedKeys(value)) {
    const field = (value as Record<string, unknown>)[key];
    if (field !== undefined) sorted[key] = canonical(field);
  }
  return sorted;
}

/** Records come in a few shapes, so the order last worked out for that many keys mostly fits. */
const lastOrders: { keys: string[]; sorted: string[] }[] = [];

function sortedKeys(record: object): string[] {
  const keys = Object.keys(record);
  const last = lastOrders[keys.length];
  if (last?.keys.every((key, i) => key === keys[i])) return last.sorted;
  const sorted = keys.toSorted();
  lastOrders[keys.length] = { keys, sorted };
  return sorted;
}
