import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errorCode, ifPresent, readText } from "./files.ts";

/** Enough to tell a process from a later one with the same id. */
export interface ProcessMark {
  pid: number;
  /** Its start time, where the system tells. */
  started: string;
  /** Where `pid` means this process: the host and, on Linux, the pid namespace. */
  place: string;
}

function status(pid: number): { zombie: boolean; started: string } | undefined {
  try {
    const stat = readText(`/proc/${pid}/stat`);
    const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields && { zombie: fields[0] === "Z", started: fields[19] ?? "" };
  } catch {
    // A process that ends during the read gives ESRCH.
    return undefined;
  }
}

function here(): string {
  return `${hostname()}${ifPresent(() => readlinkSync("/proc/self/ns/pid")) ?? ""}`;
}

export function markProcess(pid = process.pid): ProcessMark {
  return { pid, started: status(pid)?.started ?? "", place: here() };
}

/** A process on another host or in another container is `unknown`, which is never death. */
export function livenessOf({ pid, started, place }: ProcessMark): "alive" | "dead" | "unknown" {
  if (place !== here()) return "unknown";
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) === "ESRCH") return "dead";
  }
  const now = status(pid);
  return now && (now.zombie || now.started !== started) ? "dead" : "alive";
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
