import type { Shift } from "../../flows/board/shifts.ts";
import { formatDuration } from "../../model/duration.ts";
import { groupBy } from "../../model/group-by.ts";
import { useNow, usePanel } from "./live.ts";
import { Ago, Section } from "./parts.tsx";
import { linkTo } from "./place.ts";

const ENDED_SHOWN = 60;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const DAY_MS = 86_400_000;

export function Timeline({ w, mark }: { w: string; mark: unknown }) {
  const timeline = usePanel("timeline", { w }, mark);
  useNow(2000);
  return (
    <div class="history">
      <Section title="Timeline" from={timeline}>
        {({ shifts }) =>
          shifts.length > 0 ? (
            <Lanes shifts={latest(shifts)} />
          ) : (
            <p class="quiet">No task has been claimed lately.</p>
          )
        }
      </Section>
      <Section title="Activity" from={timeline}>
        {({ events }) => (
          <ol class="events">
            {events.map(({ id, actor, summary, at }) => (
              <li key={id} title={`${actor}: ${summary}`}>
                <bdi class="actor">{actor}</bdi>
                <bdi>{summary}</bdi>
                <Ago at={at} />
              </li>
            ))}
          </ol>
        )}
      </Section>
    </div>
  );
}

function latest(shifts: Shift[]): Shift[] {
  const older = new Set(shifts.filter(({ to }) => to !== null).slice(0, -ENDED_SHOWN));
  return shifts.filter((shift) => !older.has(shift));
}

/** An owner's shifts, on as many rows as keep them from overlapping. */
function rowsOf(shifts: Shift[]): Shift[][] {
  const rows: Shift[][] = [];
  for (const shift of shifts) {
    const free = rows.find((row) => (row.at(-1)?.to ?? Number.POSITIVE_INFINITY) <= shift.from);
    if (free) free.push(shift);
    else rows.push([shift]);
  }
  return rows;
}

function Lanes({ shifts }: { shifts: Shift[] }) {
  const now = Date.now();
  const end = Math.max(...shifts.map(({ to }) => to ?? now));
  // A claim that has stood for weeks is cut off at the left, or it would squash all the others.
  const recent = (shifts.find(({ to }) => to !== null) ?? shifts[0])?.from ?? end;
  const start = Math.max(shifts[0]?.from ?? end, recent - (end - recent) / 4);
  const span = Math.max(end - start, 1000);
  const share = (ms: number) => `${(100 * ms) / span}%`;
  const clock = new Intl.DateTimeFormat(
    undefined,
    span > 3 * DAY_MS
      ? { month: "short", day: "numeric" }
      : {
          weekday: now - start > DAY_MS / 2 ? "short" : undefined,
          hour: "2-digit",
          minute: "2-digit",
          second: span < 600_000 ? "2-digit" : undefined,
          hourCycle: "h23",
        },
  );
  const bar = ({ task, from, to, outcome }: Shift) => (
    <a
      key={`${task} ${from}`}
      href={linkTo({ task })}
      title={`${task}: ${outcome}, ${formatDuration(Math.max((to ?? now) - from, 0))}`}
      data-stage={to === null ? "running" : outcome === "done" ? "landed" : "blocked"}
      style={{
        left: share(Math.max(from - start, 0)),
        width: share((to ?? now) - Math.max(from, start)),
      }}
    >
      {task}
    </a>
  );
  return (
    <div class="lanes">
      <div class="axis">
        {TICKS.map((tick) => (
          <span key={tick}>{clock.format(start + tick * span)}</span>
        ))}
      </div>
      {[...groupBy(shifts, ({ owner }) => owner)].flatMap(([owner, own]) =>
        rowsOf(own).map((row, i) => (
          <div key={`${owner} ${i}`} class="lane">
            <bdi title={owner}>{i === 0 && owner}</bdi>
            <div>{row.map(bar)}</div>
          </div>
        )),
      )}
    </div>
  );
}
