import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { editConfig } from "../git/edit-config.ts";
import { localPath, type Repository } from "../git/repository.ts";
import { childProcess, git, tryGit } from "../git/run.ts";
import { listWorktrees } from "../git/worktrees.ts";
import { listDirectory, readText, writeAtomically } from "../system/files.ts";
import { packagePath } from "../system/paths.ts";

export type Hook = "pre-push" | "pre-receive";

const INCLUDE = "mu/hooks/config";
const MARK = "# git-mu forwarder";

const FORWARDED = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit
  prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge pre-push pre-receive
  update post-receive post-update pre-auto-gc post-rewrite sendemail-validate`.split(/\s+/);
/** These run very often, or change what git does by existing, so they are forwarded only if in use. */
const FORWARDED_IF_PRESENT = `reference-transaction post-index-change push-to-checkout proc-receive
  p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit`.split(/\s+/);

const hooksPath = (repo: Repository, ...parts: string[]) => localPath(repo, "hooks", ...parts);
const isForwarder = (path: string) => readText(path)?.includes(MARK) ?? false;

async function hasConfigHooks(repo: Repository): Promise<boolean> {
  const [major = 0, minor = 0] = (await git(repo, ["version"])).match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || minor >= 54;
}

/** Installs a hook for every worktree, beside the user's own. Nothing tracked or global changes. */
export async function installHook(
  repo: Repository,
  hook: Hook,
  target: string,
): Promise<"config" | "forwarders"> {
  const script = (name: string, content: string) =>
    writeAtomically(hooksPath(repo, name), content, { mode: 0o777, durable: false });
  for (const name of ["guard", hook, "forward"])
    script(name, readFileSync(packagePath("hooks", name), "utf8"));
  writeAtomically(
    hooksPath(repo, "program"),
    `${process.execPath}\n${packagePath("bin", "git-mu")}\n`,
  );
  writeAtomically(hooksPath(repo, "target"), `${target}\n`);
  await dropInclude(repo);
  returnStrayHooks(repo);

  const method = (await hasConfigHooks(repo)) ? "config" : "forwarders";
  if (method === "config") {
    const command = `"$(git rev-parse --git-common-dir)/mu/hooks/${hook}"`;
    const section = `[hook "git-mu-${hook}"]\n\tevent = ${hook}\n\tcommand = ${quoted(command)}\n`;
    writeAtomically(hooksPath(repo, "config"), section);
  } else {
    const theirs = await activeFolder(repo);
    const present = FORWARDED_IF_PRESENT.filter((name) => existsSync(join(theirs, name)));
    for (const name of [...FORWARDED, ...present]) {
      script(`forwarders/${name}`, `#!/bin/sh\n${MARK}\nexec "\${0%/*}/../forward" ${name} "$@"\n`);
    }
    await pointAtForwarders(repo);
  }
  // An include at the end of the file outranks the core.hooksPath that husky sets on each install.
  await editConfig(repo, ["--add", "include.path", INCLUDE]);
  return method;
}

/** The absolute path serves every worktree. The relative one takes over if the clone is moved. */
async function pointAtForwarders(repo: Repository): Promise<void> {
  const common = realpathSync(repo.commonDir);
  const folder = join(common, "mu", "hooks", "forwarders");
  const setting = (path: string) => `[core]\n\thooksPath = ${quoted(path)}\n`;
  const [main] = await listWorktrees(repo);
  const pattern = `gitdir:${common.replace(/[*?[\\]/g, "\\$&")}`;
  const whileHere = [pattern, `${pattern}/`].map(
    (each) => `[includeIf ${quoted(each)}]\n\tpath = config-here\n`,
  );
  writeAtomically(hooksPath(repo, "config-here"), setting(folder));
  writeAtomically(
    hooksPath(repo, "config"),
    setting(relative(main?.path ?? common, folder)) + whileHere.join(""),
  );
}

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

/** What a hook guards where `mu.target` is not set: the likely target when it was installed. */
export const guardedBranch = (repo: Repository): string | undefined =>
  readText(hooksPath(repo, "target"))?.trim();

/** False if there was nothing to remove. */
export async function uninstallHooks(repo: Repository): Promise<boolean> {
  const wasThere = existsSync(hooksPath(repo));
  await dropInclude(repo);
  returnStrayHooks(repo);
  rmSync(hooksPath(repo), { recursive: true, force: true });
  return wasThere;
}

async function dropInclude(repo: Repository): Promise<void> {
  await editConfig(repo, ["--fixed-value", "--unset-all", "include.path", INCLUDE]);
}

/** Puts our forwarders back if another tool's installer has set them aside. */
export function mendHooks(repo: Repository): void {
  if (!listDirectory(hooksPath(repo, "forwarders")).some((name) => name.endsWith(".old"))) return;
  childProcess().spawnSync(hooksPath(repo, "forward"), ["mend"], { env: repo.env });
}

/** Empties the forwarders' folder. What others wrote there goes to the repository's own. */
function returnStrayHooks(repo: Repository): void {
  mendHooks(repo);
  const folder = hooksPath(repo, "forwarders");
  for (const name of listDirectory(folder).filter((each) => !isForwarder(join(folder, each)))) {
    const usual = join(repo.commonDir, "hooks", name);
    let kept = usual;
    while (existsSync(kept)) kept += ".old";
    mkdirSync(join(repo.commonDir, "hooks"), { recursive: true });
    if (kept !== usual) renameSync(usual, kept);
    renameSync(join(folder, name), usual);
  }
  rmSync(folder, { recursive: true, force: true });
}

async function activeFolder(repo: Repository): Promise<string> {
  return resolve(repo.cwd, await git(repo, ["rev-parse", "--git-path", "hooks"]));
}

/** Whether git would run our hook in this worktree. */
export async function isHookActive(repo: Repository, hook: Hook = "pre-push"): Promise<boolean> {
  if (!existsSync(hooksPath(repo, hook))) return false;
  if (isForwarder(join(await activeFolder(repo), hook))) return true;
  const listed = (await hasConfigHooks(repo))
    ? (await tryGit(repo, ["hook", "list", hook])).stdout
    : "";
  return listed.split("\n").includes(`git-mu-${hook}`);
}
