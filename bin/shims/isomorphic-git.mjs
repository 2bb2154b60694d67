// What isomorphic-git is given in place of web streams, WebCrypto and pako, which cost a write
// about 30 ms to load and warm up.
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";

export const CompressionStream = undefined;
export const crypto = {
  subtle: { digest: (_algorithm, data) => createHash("sha1").update(data).digest() },
};
// A file takes a block of the disk anyway, so a smaller object is not worth compressing.
export const pako = { deflate: (data) => deflateSync(data, { level: data.length < 4000 ? 0 : 1 }) };
