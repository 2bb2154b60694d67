import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { localPath, type Repository } from "../git/repository.ts";
import type { GateRecord } from "../model/gate.ts";
import { listDirectory, readJson, readText, writeAtomically, writeJson } from "../system/files.ts";

// What a gate printed, and the names of its tests, stay in the clone that ran it.

const KEEP_MS = 30 * 24 * 60 * 60 * 1000;
const LINES_SHOWN = 40;
const CHARACTERS_SHOWN = 4000;

export const logPath = (repo: Repository, { id }: GateRecord): string =>
  localPath(repo, "gates", `${id}.log`);
const detailsPath = (repo: Repository, { id }: GateRecord) =>
  localPath(repo, "gates", `${id}.json`);

export interface RunDetails {
  testNames?: string[] | undefined;
  signingKey?: string | undefined;
}

export function saveOutput(
  repo: Repository,
  record: GateRecord,
  output: string,
  details: RunDetails,
): void {
  writeJson(detailsPath(repo, record), details);
  writeAtomically(logPath(repo, record), output, { durable: false, mode: 0o600 });
  // Ids are random, so this is one run in sixteen.
  if (record.id.endsWith("0")) dropOldOutput(localPath(repo, "gates"));
}

function dropOldOutput(folder: string): void {
  for (const path of listDirectory(folder).map((name) => join(folder, name))) {
    const modified = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - modified > KEEP_MS) rmSync(path, { force: true });
  }
}

/** Undefined unless it ran here. The record cannot tell that: anyone can put our clone's id in one. */
export const runDetails = (repo: Repository, record: GateRecord): RunDetails | undefined =>
  readJson(detailsPath(repo, record));

export function lastLines(output: string): string {
  const lines = output.trimEnd().split("\n").slice(-LINES_SHOWN);
  return lines.join("\n").slice(-CHARACTERS_SHOWN).toWellFormed();
}

export const endOfOutput = (repo: Repository, record: GateRecord): string =>
  lastLines(readText(logPath(repo, record)) ?? "");
