import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync } from "node:fs";
import { resolve } from "node:path";
import { step } from "../../model/command.ts";
import { MuError, messageOf, notFound, usageError } from "../../model/errors.ts";
import { applyBacklog, type ImportReport } from "../../model/import/apply.ts";
import { readBeads } from "../../model/import/beads.ts";
import { readNative } from "../../model/import/native.ts";
import { lineAt, located } from "../../model/import/source.ts";
import { checkSize } from "../../model/limits.ts";
import { Plan } from "../../model/plan.ts";
import { errorCode } from "../../system/files.ts";
import { readBounded } from "../../system/stdin.ts";
import type { Context } from "../context.ts";
import { readWorkstream } from "../scope.ts";

export interface ImportInput {
  file: string;
  from: "beads" | undefined;
  dryRun: boolean;
  workstream: string | undefined;
}

export async function importTasks(context: Context, input: ImportInput): Promise<ImportReport> {
  const { workstream, state } = await readWorkstream(context, input.workstream);
  const text = decodeText(readBytes(context, input.file));
  const asBeads = step("import it", "task import", input.file, "--from", "beads", "-w", workstream);
  const backlog = input.from ? readBeads(text, Date.now()) : readNative(text, asBeads);
  const apply = (plan: Plan) => applyBacklog(plan, backlog);
  if (!input.dryRun) return context.write(workstream, { intent: "task.import", apply });
  return apply(new Plan(workstream, state, { id: "0", group: "", actor: "", clone: "", at: 0 }));
}

function readBytes({ session, feedback }: Context, file: string): Buffer {
  if (file === "-") {
    if (feedback.hasStdin) return readBounded(0, "import");
    throw usageError("usage", "Only the command line can import from stdin. Name a file.");
  }
  let fd: number | undefined;
  try {
    fd = openSync(resolve(session.cwd, file), "r");
    checkSize("import", fstatSync(fd).size);
    return readBounded(fd, "import");
  } catch (error) {
    if (error instanceof MuError) throw error;
    if (errorCode(error) === "ENOENT") throw notFound("file_not_found", `No file ${file}.`);
    throw usageError("unreadable_file", `Cannot read ${file}: ${messageOf(error)}.`);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function decodeText(bytes: Buffer): string {
  const text = new TextDecoder().decode(bytes);
  if (isUtf8(bytes) && !bytes.includes(0)) return text;
  const cause = usageError("not_text", "This is not UTF-8 text; save the file as UTF-8.");
  throw located(`Line ${lineAt(text, text.search(/[\0\ufffd]/))}`, cause);
}
