import { formatDuration } from "../../model/duration.ts";
import { plural, shortId } from "../../model/text.ts";
import type { Panels } from "../panels.ts";
import { type Loaded, usePanel } from "./live.ts";
import { Ago, Badge, Section, TaskRow } from "./parts.tsx";

const ROWS = 20;

export function Queue({ queue }: { queue: Loaded<Panels["queue"]> }) {
  return (
    <Section title="Landing queue" aside={queue.data && `to ${queue.data.target}`} from={queue}>
      {({ free, held }) => {
        const rows = [...free.slice(0, ROWS), ...held.slice(0, ROWS)];
        const more = free.length + held.length - rows.length;
        return (
          <>
            {rows.map((row) => (
              <TaskRow key={row.name} card={row}>
                {row.reason ? <p>{row.reason}</p> : <small>{plural(row.commits, "commit")}</small>}
              </TaskRow>
            ))}
            {more > 0 && <p class="quiet">And {more} more.</p>}
            {rows.length === 0 && <p class="quiet">Nothing waits to land.</p>}
          </>
        );
      }}
    </Section>
  );
}

export function Gates({ w, mark }: { w: string; mark: string }) {
  return (
    <Section title="Gates" from={usePanel("gates", { w }, mark)}>
      {(gates) =>
        gates.length === 0 ? (
          <p class="quiet">
            None yet. <code>git mu init --gate "npm test"</code>
          </p>
        ) : (
          gates.map((gate) => <Gate key={gate.name} gate={gate} />)
        )
      }
    </Section>
  );
}

function Gate({ gate: { name, onTarget, runs } }: { gate: Panels["gates"][number] }) {
  const last = runs.at(-1);
  const longest = Math.max(1, ...runs.map(({ durationMs }) => durationMs));
  const stageOf = (result: string) => (result === "pass" ? "landed" : "failed");
  return (
    <div class="gate">
      <div>
        <div class="line" title={`On the target: ${onTarget}`}>
          <span class="who">{name}</span>
          {last && (
            <Badge stage={stageOf(last.result)}>
              {last.result === "pass" ? "passed" : "failed"}
            </Badge>
          )}
        </div>
        <small>
          {last
            ? `${formatDuration(last.durationMs)}${last.overBudget ? ", over budget" : ""} · `
            : "No runs"}
          {last?.tests && `${plural(last.tests.passed, "test")} passed · `}
          {last && <Ago at={last.at} />}
        </small>
      </div>
      <div class="runs">
        {runs.map(({ at, commit, result, durationMs }) => {
          const label = `${result} in ${formatDuration(durationMs)} at ${shortId(commit)}`;
          const height = `${(100 * durationMs) / longest}%`;
          return (
            <i key={at} role="img" title={label} data-stage={stageOf(result)} style={{ height }} />
          );
        })}
      </div>
    </div>
  );
}
