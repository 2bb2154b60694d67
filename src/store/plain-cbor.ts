const MAX_DEPTH = 64;
const [TEXT, ARRAY, MAP, SIMPLE] = [3, 4, 5, 7];
const [FALSE, NULL] = [20, 22];
/** By the width of a float: the bits of its first two bytes that an infinity or a NaN has set. */
const EXPONENT: Record<number, number> = { 2: 0x7c00, 4: 0x7f80, 8: 0x7ff0 };
const NOT_PLAIN = -1;

/**
 * Whether every item in the bytes is one that JSON can say. This comes before decoding, because a
 * few tags make a decoder work for hours: shared references, and very large numbers.
 */
export const isPlainCbor = (bytes: Uint8Array): boolean => endOf(bytes, 0, 0) === bytes.length;

/** The bytes of each item of a plain array. Undefined if the bytes are anything else. */
export function itemsOf(list: Buffer): Buffer[] | undefined {
  const starts: number[] = [];
  if ((list[0] ?? 0) >> 5 !== ARRAY || endOf(list, 0, 0, starts) !== list.length) return undefined;
  return starts.map((start, i) => list.subarray(start, starts[i + 1]));
}

/** A plain map with another value under a key. Both are given encoded. */
export function withField(map: Buffer, key: Uint8Array, value: Uint8Array): Buffer {
  const starts: number[] = [];
  endOf(map, 0, 0, starts);
  const field = starts.findIndex((at) => map.subarray(at, at + key.length).equals(key));
  if (field < 0) return map;
  const rest = map.subarray(starts[field + 1] ?? map.length);
  return Buffer.concat([map.subarray(0, starts[field]), key, value, rest]);
}

/** Where the item at `start` ends. `starts` is given where each item directly inside it begins. */
function endOf(bytes: Uint8Array, start: number, depth: number, starts?: number[]): number {
  const head = bytes[start] ?? 0xff;
  const major = head >> 5;
  const info = head & 31;
  if (info > 27 || depth > MAX_DEPTH) return NOT_PLAIN;
  const width = info < 24 ? 0 : 1 << (info - 24);
  let at = start + 1 + width;
  if (major < 2) return at;
  if (major === SIMPLE) {
    const exponent = EXPONENT[width];
    if (!exponent) return info >= FALSE && info <= NULL ? at : NOT_PLAIN;
    const bits = (bytes[start + 1] ?? 0xff) * 256 + (bytes[start + 2] ?? 0xff);
    return (bits & exponent) === exponent ? NOT_PLAIN : at;
  }

  let length = width === 0 ? info : 0;
  for (let i = start + 1; i < at; i++) length = length * 256 + (bytes[i] ?? 0xff);
  if (major === TEXT) return at + length;
  if (major !== ARRAY && major !== MAP) return NOT_PLAIN;
  for (let i = 0; i < length && at !== NOT_PLAIN; i++) {
    starts?.push(at);
    if (major === MAP) at = (bytes[at] ?? 0) >> 5 === TEXT ? endOf(bytes, at, depth) : NOT_PLAIN;
    if (at !== NOT_PLAIN) at = endOf(bytes, at, depth + 1);
  }
  return at;
}
