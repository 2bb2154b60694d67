import { dependencyOrder } from "../cycles.ts";
import type { Substate } from "../task.ts";
import { oneLine } from "../text.ts";
import type { Backlog } from "./backlog.ts";
import type { Issue } from "./beads-issue.ts";

/** Where an issue stands in our terms, chosen so that it is ready here just if it is in beads. */
export interface Standing {
  issue: Issue;
  blockers: Set<Standing>;
  parents: Standing[];
  substate: Substate;
  parkedFor?: string;
}

const BLOCKING_EDGES = ["blocks", "conditional-blocks"];
const NOT_WORK = ["merge-request", "gate", "molecule", "message", "agent", "role", "rig"];
const SUBSTATE_OF = new Map<string, Substate>([
  ["closed", "done"],
  ["in_progress", "active"],
  ["hooked", "active"],
]);

/** In beads, only such an issue blocks or is blocked. */
const isActive = ({ issue }: Standing) => issue.status !== "closed" && issue.status !== "pinned";

const isDeferred = ({ issue }: Standing, now: number) =>
  issue.status === "deferred" || (issue.deferUntil ?? 0) > now;

export function standingsOf(
  issues: readonly Issue[],
  deleted: ReadonlySet<string>,
  now: number,
  report: Backlog,
): Standing[] {
  const standings = issues.map((issue): Standing => {
    const substate = SUBSTATE_OF.get(issue.status) ?? "todo";
    return { issue, substate, blockers: new Set(), parents: [] };
  });
  link(standings, deleted, report);
  for (const standing of standings) park(standing, reasonToPark(standing, now));
  inheritBlockers(standings, report);
  breakCycles(standings, report);
  return standings;
}

function link(standings: Standing[], deleted: ReadonlySet<string>, { leftOut }: Backlog): void {
  const byId = new Map(standings.map((standing) => [standing.issue.id, standing]));
  for (const standing of standings) {
    for (const { type, to } of standing.issue.edges) {
      const other = byId.get(to);
      if (!other) leftOut.add(deleted.has(to) ? "edges to tombstones" : "edges to nothing");
      else if (type === "parent-child") standing.parents.push(other);
      else if (!BLOCKING_EDGES.includes(type)) leftOut.add(`${oneLine(type, 40)} edges`);
      else if (other.issue.status === "pinned") leftOut.add("edges to pinned issues");
      else standing.blockers.add(other);
    }
  }
}

function park(standing: Standing, reason: string | undefined): void {
  if (!reason || standing.substate !== "todo") return;
  standing.substate = "parked";
  standing.parkedFor = reason;
}

function reasonToPark(standing: Standing, now: number): string | undefined {
  const { status, type, pinned, ephemeral } = standing.issue;
  if (status !== "open") return `status ${oneLine(status, 40)}`;
  if (NOT_WORK.includes(type)) return `type ${type}`;
  if (pinned) return "being pinned";
  if (ephemeral) return "being ephemeral";
  if (isDeferred(standing, now)) return "being deferred";
  if (standing.parents.some((parent) => isDeferred(parent, now))) return "a deferred parent";
  return undefined;
}

/** A blocked parent holds its children, so they wait on what it waits on. */
function inheritBlockers(standings: Standing[], { adapted }: Backlog): void {
  const active = standings.filter(isActive);
  const own = new Map(active.map((each) => [each, new Set([...each.blockers].filter(isActive))]));
  for (const child of active) {
    for (const parent of child.parents) {
      const blockers = own.get(parent);
      if (blockers?.has(child)) {
        park(child, "a cycle");
        continue;
      }
      for (const blocker of blockers ?? []) {
        if (!child.blockers.has(blocker)) adapted.add("blockers taken from a parent");
        child.blockers.add(blocker);
      }
    }
  }
}

/** Beads would never call the waiting issue ready, so it is parked in place of its edge. */
function breakCycles(standings: Standing[], { leftOut }: Backlog): void {
  dependencyOrder(
    standings,
    ({ blockers }) => [...blockers],
    (path) => {
      const [waiting, blocker] = path.slice(-2) as [Standing, Standing];
      waiting.blockers.delete(blocker);
      leftOut.add("edges that close a cycle");
      if (isActive(blocker)) park(waiting, "a cycle");
    },
  );
}
