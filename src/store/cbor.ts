import { Decoder, Encoder } from "cbor-x";

const encoder = new Encoder({ useRecords: false, variableMapSize: true });
// cbor-x's types lack `int64AsNumber`.
const decoding = { useRecords: false, mapsAsObjects: true, int64AsNumber: true };
const decoder = new Decoder(decoding);

/** Plain RFC 8949 with sorted keys, so that equal values give equal bytes. */
export function encode(value: unknown): Uint8Array {
  return encoder.encode(canonical(value));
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
  if (Array.isArray(value)) return value.map(canonical);
  const sorted: Record<string, unknown> = {};
  for (const key of Object.keys(value).sort()) {
    const field = (value as Record<string, unknown>)[key];
    if (field !== undefined) sorted[key] = canonical(field);
  }
  return sorted;
}
