import { Rules } from "../../config/gates.ts";
import { findTarget, knownTip } from "../../config/target.ts";
import type { Ledger } from "../../gate/verify.ts";
import { notFound } from "../../model/errors.ts";
import type { Context } from "../context.ts";

/** The gate records, read against this tip of the target, or the one last seen. */
export async function openLedger(context: Context, tip?: string | null): Promise<Ledger> {
  const { repo } = context;
  const [settings, { objects }] = await Promise.all([context.settings(), context.store.database()]);
  const base = tip === undefined ? await lastSeenTip(context) : tip;
  return { repo, objects, settings, rules: new Rules(repo, objects, settings, base) };
}

export async function lastSeenTip(context: Context): Promise<string | null> {
  return knownTip(context.repo, await findTarget(context.repo, await context.settings()));
}

/** Through the reader of objects, which starts git once at most. */
export async function resolveCommit(context: Context, revision: string): Promise<string> {
  const { objects } = await context.store.database();
  const named = await objects.find(revision);
  const commit = named?.type === "tag" ? await objects.find(`${named.oid}^{commit}`) : named;
  if (commit?.type === "commit") return commit.oid;
  throw notFound("commit_not_found", `${JSON.stringify(revision)} names no commit.`);
}
