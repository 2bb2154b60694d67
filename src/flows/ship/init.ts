import { existsSync } from "node:fs";
import { join } from "node:path";
import { MUCONFIG, parseMuconfig } from "../../config/muconfig.ts";
import { findTarget, likelyTarget } from "../../config/target.ts";
import { type Hook, installHook } from "../../gate/hooks.ts";
import { editConfig } from "../../git/edit-config.ts";
import type { Repository } from "../../git/repository.ts";
import { findCommit } from "../../git/revisions.ts";
import { git, tryGit } from "../../git/run.ts";
import { step } from "../../model/command.ts";
import { usageError } from "../../model/errors.ts";
import { readText } from "../../system/files.ts";
import type { Context } from "../context.ts";
import type { Synced } from "../share/sync.ts";
import { openLedger } from "./gate-ledger.ts";

export interface InitRequest {
  gate?: string | undefined;
  setup?: string | undefined;
  target?: string | undefined;
  remote?: string | undefined;
  gateRemote?: string | undefined;
}

/** By lockfile: how to install, and what an install leaves that is worth keeping. */
const SETUPS: [lockfile: string, setup: string | null, keep: string][] = [
  ["pnpm-lock.yaml", "pnpm install --frozen-lockfile", "node_modules"],
  [".yarnrc.yml", "yarn install --immutable", "node_modules"],
  ["yarn.lock", "yarn install --frozen-lockfile", "node_modules"],
  ["bun.lock", "bun install --frozen-lockfile", "node_modules"],
  ["bun.lockb", "bun install --frozen-lockfile", "node_modules"],
  ["package-lock.json", "npm ci", "node_modules"],
  ["uv.lock", "uv sync --locked", ".venv"],
  ["poetry.lock", "poetry install", ".venv"],
  ["Gemfile.lock", "bundle install", "vendor/bundle"],
  ["composer.lock", "composer install", "vendor"],
  ["Cargo.lock", null, "target"],
];

export async function initialize(context: Context, request: InitRequest) {
  const { repo } = context;
  if (!repo.workTree) {
    throw usageError(
      "bare_repository",
      "init needs a checkout, and this repository is bare.",
      step("guard it as a server", "hooks install --server"),
    );
  }
  const blank = Object.entries(request).find(
    ([, value]) => typeof value === "string" && !value.trim(),
  );
  if (blank) throw usageError("usage", `The value for ${blank[0]} is empty.`);
  const wrote = await writeMuconfig(repo, join(repo.workTree, MUCONFIG), request);
  const { target, method } = await guardTarget(context, "pre-push", {
    branch: request.target,
    pin: true,
  });

  let synced: Synced | null = null;
  if (request.remote)
    synced = await (await import("../share/sync.ts")).syncAll(context, { remote: request.remote });
  if (synced?.problems[0]) throw synced.problems[0].error;
  if (request.gateRemote) await nameGateRemote(context, request.gateRemote);

  const { rules } = await openLedger(context);
  const head = await findCommit(repo, "HEAD");
  const status = await git(repo, ["status", "--porcelain", "--ignored", "--", MUCONFIG]);
  return {
    target,
    hook: method,
    muconfig: wrote,
    uncommitted: status !== "",
    /** The gates that the current commit needs, and those that the target has. */
    gates: (await rules.gatesFor(head)).map(({ name }) => name),
    targetGates: (await rules.gatesFor(null)).map(({ name }) => name),
    synced: synced && { remote: synced.remote, pulled: synced.pulled, pushed: synced.pushed },
  };
}

/** Installs a hook for the target. `pin` also names the target in git config. */
export async function guardTarget(
  context: Context,
  hook: Hook,
  { branch, pin }: { branch?: string; pin?: boolean } = {},
) {
  const { repo } = context;
  const pinned = (await context.settings()).get("mu.target");
  const name =
    branch ?? pinned ?? (await (hook === "pre-push" ? likelyTarget(repo) : headBranch(repo)));
  if (
    name.startsWith("-") ||
    (await tryGit(repo, ["check-ref-format", `refs/heads/${name}`])).exitCode !== 0
  ) {
    throw usageError("bad_name", `${JSON.stringify(name)} is not a valid branch name.`);
  }
  if (pin) await editConfig(repo, ["--replace-all", "mu.target", name]);
  const method = await installHook(repo, hook, name);
  context.forgetSettings();
  return { target: (await findTarget(repo, await context.settings())).label, method };
}

/** A new server's HEAD may name a branch that nobody has pushed. */
async function headBranch(repo: Repository): Promise<string> {
  const head = await git(repo, ["symbolic-ref", "--short", "HEAD"]);
  return (await findCommit(repo, "HEAD")) ? head : likelyTarget(repo);
}

async function nameGateRemote(context: Context, remote: string): Promise<void> {
  if (!(await context.settings()).remotes().includes(remote)) {
    throw usageError("usage", `--gate-remote must name one of this repository's remotes.`);
  }
  await (await import("./gate-court.ts")).pushRecordsTo(context, remote);
  await editConfig(context.repo, ["--replace-all", "mu.gateRemote", remote]);
  context.forgetSettings();
}

/** Sets only what was asked for or is missing, so the rest of the file stays. Gives what it set. */
async function writeMuconfig(repo: Repository, path: string, { gate, setup }: InitRequest) {
  const values: Record<string, string> = {};
  if (gate === undefined && setup === undefined) return values;
  const present = await parseMuconfig(repo, Buffer.from(readText(path) ?? ""));
  const [, inferred, keep] =
    SETUPS.find(([lockfile]) => existsSync(join(path, "..", lockfile))) ?? [];
  const isNew = present.entries.length === 0;
  const wanted = {
    "mu.gate.test.command": gate,
    "mu.workspace.setup": setup ?? (isNew ? inferred : undefined),
    "mu.workspace.keep": isNew ? keep : undefined,
  };
  for (const [key, value] of Object.entries(wanted)) {
    if (!value || present.get(key) === value) continue;
    await editConfig(repo, ["--replace-all", key, value], path);
    values[key] = value;
  }
  return values;
}
