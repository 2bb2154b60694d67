import { type CommitWriter, identLine } from "./commit-writer.ts";
import type { Repository } from "./repository.ts";
import { git, KEEP_HEAP, NO_HOOKS } from "./run.ts";
import { FILE_MODE } from "./tree.ts";

/** fast-import insists on a ref. The stream resets it, so it never reaches the disk. */
const UNUSED_REF = "refs/mu/local/fast-import";

/** Compressing less than this saves little space, and takes a fifth of the time. */
const WORTH_COMPRESSING = 256 * 1024;

/** Has git write the commit: for bulk writes, SHA-256, and repositories shared by a group. */
export function fastImportWriter(repo: Repository): CommitWriter {
  return ({ parents, files, message, author }) => {
    const parts: Uint8Array[] = [];
    const line = (text: string) => parts.push(Buffer.from(`${text}\n`));
    const data = (content: Uint8Array) => {
      line(`data ${content.length}`);
      parts.push(content);
      line("");
    };

    line(`commit ${UNUSED_REF}\nmark :1\ncommitter ${identLine(author)}`);
    data(Buffer.from(message));
    for (const [i, parent] of parents.entries()) line(`${i === 0 ? "from" : "merge"} ${parent}`);
    for (const [path, content] of files) {
      line(content ? `M ${FILE_MODE} inline ${path}` : `D ${path}`);
      if (content) data(content);
    }
    line(`\nget-mark :1\nreset ${UNUSED_REF}\n\ndone`);

    const bytes = parts.reduce((sum, part) => sum + part.length, 0);
    const settings = [
      "core.fsync=objects,pack-metadata",
      // A pack for each small write would slow every later git command.
      ...(files.size > 32 ? ["fastimport.unpackLimit=0"] : []),
      `pack.compression=${bytes < WORTH_COMPRESSING ? 0 : 1}`,
    ];
    const config = settings.flatMap((setting) => ["-c", setting]);
    const args = [...NO_HOOKS, ...config, "fast-import", "--quiet", "--done", "--depth=0"];
    return git(repo, args, { input: parts, env: KEEP_HEAP });
  };
}
