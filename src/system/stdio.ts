import { writeSync } from "node:fs";
import { errorCode } from "./files.ts";

// Plain reads and writes, because touching `process.stdout` costs a command 3 ms.

/** Retries a read or write on a descriptor that another process has made non-blocking. */
export function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** False if the reader has gone, as after `| head`. */
export function writeAll(fd: number, text: string): boolean {
  const bytes = Buffer.from(text);
  try {
    for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(fd, bytes, done));
    return true;
  } catch (error) {
    if (errorCode(error) === "EPIPE") return false;
    throw error;
  }
}
