import { render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Marks } from "../../flows/board/changes.ts";
import { SCRATCH } from "../../model/names.ts";
import { Crew } from "./crew.tsx";
import { Detail } from "./detail.tsx";
import { TaskGraph } from "./graph.tsx";
import { onShortcut } from "./keys.ts";
import { Gates, Queue } from "./landing.tsx";
import { useMarks, usePanel } from "./live.ts";
import { Badge, Held } from "./parts.tsx";
import { go, linkTo, type Place, usePlace } from "./place.ts";
import { NextUp, Search } from "./search.tsx";
import { Summary } from "./summary.tsx";
import { Timeline } from "./timeline.tsx";

function App() {
  const { marks, trouble } = useMarks();
  const place = usePlace();
  const names = marks?.plans.map(([name]) => name) ?? [];
  const first = names.find((name) => name !== SCRATCH) ?? names[0];
  const w = place.w ?? first ?? SCRATCH;
  // So that the page stays where it is when another workstream is made.
  useEffect(() => {
    if (first && !place.w) location.replace(linkTo({ w }));
    document.title = `${w} · git mu`;
  }, [first, place.w]);
  return (
    <>
      {trouble && (
        <p class="trouble" role="alert">
          {trouble}
        </p>
      )}
      {marks && <Board key={w} {...{ w, marks, place }} isLive={!trouble} />}
    </>
  );
}

interface BoardProps {
  w: string;
  marks: Marks;
  place: Place;
  isLive: boolean;
}

function Board({ w, marks, place: { task, around = "" }, isLive }: BoardProps) {
  const plans = new Map(marks.plans);

  const [query, setQuery] = useState("");
  const { data: plan, error } = usePanel("graph", { w, around }, plans.get(w));
  // The other panels follow the graph, so that they never hold it up.
  const mark = plan?.tip;
  const queue = usePanel("queue", { w }, `${plans.get(w)} ${marks.gates}`);
  const holds = queue.data?.held;
  const held = useMemo(() => new Set(holds?.map(({ name }) => name)), [holds]);

  // A task that is chosen from a list may have been folded away.
  useEffect(() => {
    if (!task || !plan || plan.nodes.some(({ name }) => name === task)) return;
    location.replace(linkTo({ around: task }));
  }, [task, !plan]);

  return (
    <Held.Provider value={held}>
      <header class="top">
        <h1>
          <img src="icon.svg" alt="" /> git mu
        </h1>
        <select
          aria-label="Workstream"
          value={w}
          onChange={({ currentTarget }) => go({ w: currentTarget.value, task: "", around: "" })}
        >
          {[...new Set([...plans.keys(), w])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <Search {...{ w, mark, query, setQuery }} />
        <Badge stage={isLive ? "live" : "failed"}>{isLive ? "live" : "stopped"}</Badge>
      </header>
      {plan && <Summary counts={plan.counts} held={held.size} list={setQuery} />}
      {!plan ? (
        <p class="nothing">{error}</p>
      ) : (
        <main>
          <div class="work">
            <TaskGraph plan={plan} selected={task} list={setQuery} />
            <Timeline w={w} mark={mark} />
          </div>
          <aside class="side" hidden={!!task}>
            <Crew w={w} mark={mark} />
            <Queue queue={queue} />
            <Gates w={w} mark={marks.gates} />
            <NextUp w={w} mark={mark} />
          </aside>
          {task && (
            <Detail
              key={task}
              {...{ w, mark }}
              name={task}
              hold={holds?.find(({ name }) => name === task)?.reason}
            />
          )}
        </main>
      )}
    </Held.Provider>
  );
}

addEventListener("keydown", onShortcut);
render(<App />, document.body);
