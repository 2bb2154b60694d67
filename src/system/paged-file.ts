import { closeSync, openSync, readSync } from "node:fs";

const PAGE_BYTES = 16 * 1024;
const MAX_PAGES = 256;

/** A file that never changes, for many small reads that lie near each other. */
export class PagedFile {
  private readonly fd: number;
  private readonly pages = new Map<number, Buffer>();

  constructor(path: string) {
    this.fd = openSync(path, "r");
  }

  /** Fewer than `length` at the end of the file. */
  bytes(position: number, length: number): Buffer {
    const from = position % PAGE_BYTES;
    if (from + length > PAGE_BYTES) return this.read(position, length);
    let page = this.pages.get(position - from);
    if (!page) {
      if (this.pages.size >= MAX_PAGES) this.pages.clear();
      page = this.read(position - from, PAGE_BYTES);
      this.pages.set(position - from, page);
    }
    return page.subarray(from, from + length);
  }

  close(): void {
    closeSync(this.fd);
  }

  private read(position: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.fd, buffer, 0, length, position));
  }
}
