import { existsSync } from "node:fs";
import { join } from "node:path";
import { listDirectory, readBytes, readText } from "../system/files.ts";
import { keepSealedJson, readSealedJson } from "../system/sealed-file.ts";
import { localPath, type Repository } from "./repository.ts";
import { gitLines } from "./run.ts";

const LOOSE_REF = /^[0-9a-f]{40,64}\n$/;

/** Where a shared ref points. Reads the files itself, so that a read starts no process. */
export async function readRef(repo: Repository, ref: string): Promise<string | null> {
  const loose = readText(join(repo.commonDir, ref));
  if (loose !== undefined && LOOSE_REF.test(loose)) return loose.trimEnd();
  const folder = folderOf(ref);
  const refs = await (loose === undefined ? storedRefs(repo, folder) : askGit(repo, folder));
  return refs.get(ref.slice(folder.length)) ?? null;
}

/** What this worktree's HEAD points at, if its file says. */
export async function readHead(repo: Repository): Promise<string | null> {
  const head = readText(join(repo.gitDir, "HEAD")) ?? "";
  const branch = /^ref: (refs\/heads\/[^.\n][^\n]*)\n$/.exec(head)?.[1];
  return branch ? readRef(repo, branch) : LOOSE_REF.test(head) ? head.trimEnd() : null;
}

/** A ref's value by its own file or the packed refs. Undefined if neither holds an object's id. */
export function refInFiles(repo: Repository, ref: string): string | undefined {
  const loose = readText(join(repo.commonDir, ref));
  if (loose !== undefined) return LOOSE_REF.test(loose) ? loose.trimEnd() : undefined;
  const folder = folderOf(ref);
  return packedRefs(repo, folder).get(ref.slice(folder.length));
}

const folderOf = (ref: string) => ref.slice(0, ref.lastIndexOf("/") + 1);

export const usesReftable = ({ commonDir }: Repository): boolean =>
  existsSync(join(commonDir, "reftable"));

/** The refs directly in a folder such as `refs/mu/ws/`, by their last name. */
export async function listRefs(repo: Repository, folder: string): Promise<Map<string, string>> {
  // Loose refs first: packing writes the packed ref before it removes the loose one.
  const loose = listDirectory(join(repo.commonDir, folder))
    .filter((name) => !name.endsWith(".lock"))
    .map((name) => [name, readText(join(repo.commonDir, folder, name))] as const);
  const refs = await storedRefs(repo, folder);
  for (const [name, text] of loose) {
    if (text === undefined) continue;
    if (!LOOSE_REF.test(text)) return askGit(repo, folder);
    refs.set(name, text.trimEnd());
  }
  return refs;
}

/** The folders in which a change to a ref in `folder` shows. */
export function refDirectories({ commonDir }: Repository, folder: string): string[] {
  return [join(commonDir, folder), join(commonDir, "reftable")];
}

function storedRefs(repo: Repository, folder: string) {
  return usesReftable(repo) ? reftableRefs(repo, folder) : packedRefs(repo, folder);
}

function packedRefs(repo: Repository, folder: string): Map<string, string> {
  const packed = readBytes(join(repo.commonDir, "packed-refs"));
  const first = packed?.indexOf(` ${folder}`) ?? -1;
  if (!packed || first < 0) return new Map();
  const end = packed.indexOf("\n", packed.lastIndexOf(` ${folder}`));
  const lines = packed.toString("utf8", packed.lastIndexOf("\n", first) + 1, end).split("\n");
  return byName(lines, folder);
}

/** Git's answer is kept until the list of tables, which names each update, changes. */
async function reftableRefs(repo: Repository, folder: string): Promise<Map<string, string>> {
  const tables = readText(join(repo.commonDir, "reftable", "tables.list"));
  const path = localPath(repo, "index", `${encodeURIComponent(folder)}.refs`);
  const cached = readSealedJson<{ tables: string; refs: [string, string][] }>(path);
  if (cached && cached.tables === tables) return new Map(cached.refs);
  const refs = await askGit(repo, folder);
  keepSealedJson(path, { tables, refs: [...refs] });
  return refs;
}

async function askGit(repo: Repository, folder: string): Promise<Map<string, string>> {
  const format = "--format=%(objectname) %(refname)";
  return byName(await gitLines(repo, ["for-each-ref", format, folder]), folder);
}

function byName(lines: string[], folder: string): Map<string, string> {
  const refs = new Map<string, string>();
  for (const line of lines) {
    const [oid = "", ref = ""] = line.split(" ");
    const name = ref.slice(folder.length);
    if (ref.startsWith(folder) && !name.includes("/")) refs.set(name, oid);
  }
  return refs;
}
