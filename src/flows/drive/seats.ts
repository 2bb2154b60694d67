import { rmSync } from "node:fs";
import { basename } from "node:path";
import { localPath, type Repository } from "../../git/repository.ts";
import { listDirectory, readJson, writeJson } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import { livenessOf, markProcess, type ProcessMark } from "../../system/process.ts";
import type { Located } from "../scope.ts";

/**
 * Says which process answers for a worker that has no pane to do so: from before its claim until
 * its command has ended, or its agent has the brief. It is how a dead worker is told from a live one.
 */
export interface Seat extends Located {
  /** The task's id. */
  task: string;
  /** Null if it has left without settling the claim. */
  driver: ProcessMark | null;
  /** The leader of the `--exec` command's process group. */
  command?: ProcessMark;
}

const pathOf = (repo: Repository, { workstream, name }: Located) =>
  localPath(repo, "seats", workstream, `${name}.json`);

export function listSeats(repo: Repository, workstream: string): Seat[] {
  return listDirectory(localPath(repo, "seats", workstream))
    .filter((file) => file.endsWith(".json"))
    .flatMap(
      (file) => readJson<Seat>(pathOf(repo, { workstream, name: basename(file, ".json") })) ?? [],
    );
}

/** Whatever takes a seat holds this. */
export function withSeatsLock<T>(
  repo: Repository,
  workstream: string,
  action: () => T | Promise<T>,
) {
  return withLock(localPath(repo, "locks", `seats-${workstream}`), action);
}

export function saveSeat(repo: Repository, seat: Seat): Seat {
  writeJson(pathOf(repo, seat), seat);
  return seat;
}

export const takeSeat = (repo: Repository, seat: Omit<Seat, "driver">): Seat =>
  saveSeat(repo, { ...seat, driver: markProcess() });

export const freeSeat = (repo: Repository, seat: Seat): void =>
  rmSync(pathOf(repo, seat), { force: true });

export const abandonSeat = (repo: Repository, seat: Seat): Seat =>
  saveSeat(repo, { ...seat, driver: null });

/** A process that cannot be seen from here is not dead. */
export const isAbandoned = ({ driver, command }: Seat): boolean =>
  [driver, command].every((mark) => !mark || livenessOf(mark) === "dead");

/** As one left by a container that has since been made anew. Only a person can say that it is dead. */
export const isOutOfSight = ({ driver }: Seat): boolean =>
  !!driver && livenessOf(driver) === "unknown";
