import { plural } from "../../model/text.ts";
import type { Panels } from "../panels.ts";
import { Badge, number } from "./parts.tsx";

interface SummaryProps {
  counts: Panels["graph"]["counts"];
  held: number;
  list(query: string): void;
}

/** How many tasks are at each stage, in the order that work moves. Each count opens its list. */
export function Summary({ counts, held, list }: SummaryProps) {
  const stages = [
    { stage: "triage", count: counts.triage, rare: true },
    { stage: "parked", count: counts.parked, rare: true },
    { stage: "blocked", count: counts.blocked },
    { stage: "ready", count: counts.ready },
    { stage: "running", count: counts.inProgress },
    { stage: "held", count: Math.min(held, counts.landable), is: "unlanded" },
    { stage: "queued", count: Math.max(counts.landable - held, 0), is: "unlanded" },
    { stage: "landed", count: counts.closed - counts.landable, is: "finished", label: "finished" },
  ].filter(({ count, rare }) => count > 0 || !rare);
  return (
    <nav class="summary" aria-label="Tasks by stage">
      {stages.map(({ stage, count, is = stage, label = stage }) => (
        <button key={stage} type="button" disabled={count === 0} onClick={() => list(`is:${is} `)}>
          <b>{number(count)}</b> <Badge stage={stage}>{label}</Badge>
        </button>
      ))}
      {counts.conflicts > 0 && (
        <span class="error">
          {plural(counts.conflicts, "sync conflict")}: <code>git mu conflicts</code>
        </span>
      )}
      <span class="meter" aria-hidden="true">
        {stages
          .toReversed()
          .map(
            ({ stage, count }) =>
              count > 0 && <i key={stage} data-stage={stage} style={{ flexGrow: count }} />,
          )}
      </span>
    </nav>
  );
}
