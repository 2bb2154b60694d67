const MAX_DEPTH = 64;
const [TEXT, ARRAY, MAP, SIMPLE] = [3, 4, 5, 7];
const [FALSE, NULL] = [20, 22];
/** By the width of a float: the bits of its first two bytes that an infinity or a NaN has set. */
const EXPONENT: Record<number, number> = { 2: 0x7c00, 4: 0x7f80, 8: 0x7ff0 };

/**
 * Whether every item in the bytes is one that JSON can say. This comes before decoding, because a
 * few tags make a decoder work for hours: shared references, and very large numbers.
 */
export function isPlainCbor(bytes: Uint8Array): boolean {
  let at = 0;
  const byte = (position: number) => bytes[position] ?? 0xff;

  function item(depth: number): boolean {
    const major = byte(at) >> 5;
    const info = byte(at++) & 31;
    if (info > 27 || depth > MAX_DEPTH) return false;
    const width = info < 24 ? 0 : 1 << (info - 24);
    const start = at;
    let value = width === 0 ? info : 0;
    while (at < start + width) value = value * 256 + byte(at++);

    if (major === TEXT) at += value;
    else if (major === ARRAY || major === MAP) {
      for (let i = 0; i < value; i++) {
        if (major === MAP && !(byte(at) >> 5 === TEXT && item(depth))) return false;
        if (!item(depth + 1)) return false;
      }
    } else if (major === SIMPLE) {
      const exponent = EXPONENT[width];
      if (!exponent) return info >= FALSE && info <= NULL;
      return ((byte(start) * 256 + byte(start + 1)) & exponent) !== exponent;
    } else return major < 2;
    return true;
  }

  return item(0) && at === bytes.length;
}
