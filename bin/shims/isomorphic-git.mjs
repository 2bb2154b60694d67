// What isomorphic-git is given in place of web streams, WebCrypto and pako, which cost a write
// about 30 ms to load and warm up.
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";

export const CompressionStream = undefined;
export const crypto = {
  subtle: { digest: (_algorithm, data) => createHash("sha1").update(data).digest() },
};
export const pako = { deflate: (data) => deflateSync(data, { level: 1 }) };
