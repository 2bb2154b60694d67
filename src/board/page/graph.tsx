import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../model/text.ts";
import type { Panels } from "../panels.ts";
import { moveAmongCards } from "./keys.ts";
import { CARD, type Group, groupsOf, type Link, type Point, pack } from "./layout.ts";
import { Badge, number, useStage } from "./parts.tsx";
import { linkTo } from "./place.ts";

type Plan = Panels["graph"];

const MARGIN = 40;
/** Below this, text is too small to read, so a large graph scrolls instead. */
const SMALLEST_FIT = 0.75;

/** The groups with most to look at go first. */
const URGENCY = ["blocked", "ready", "queued", "running"];
const urgencyOf = (node: Plan["nodes"][number] | undefined) =>
  node?.critical ? URGENCY.length : URGENCY.indexOf(node?.stage ?? "");

interface GraphProps {
  plan: Plan;
  selected: string | undefined;
  list(query: string): void;
}

export function TaskGraph({ plan, selected, list }: GraphProps) {
  const frame = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState({ width: 0, height: 0 });
  const [zoom, setZoom] = useState<number>();
  useLayoutEffect(() => {
    const measure = () => {
      const { offsetWidth = 0, offsetHeight = 0 } = frame.current ?? {};
      setRoom({ width: offsetWidth - 2 * MARGIN, height: offsetHeight - MARGIN });
    };
    const observer = new ResizeObserver(measure);
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const names = plan.nodes.map(({ name }) => name);
  const shape = [names, plan.edges.map(({ from, to }) => `${from}>${to}`)].join();
  const groups = useMemo(() => groupsOf(names, plan.edges), [shape]);
  const nodes = new Map(plan.nodes.map((node) => [node.name, node]));
  const urgency = ({ cards }: Group) =>
    Math.max(...cards.map(({ name }) => urgencyOf(nodes.get(name))));
  const fits = groups.flatMap(({ width, height }) => [room.width / width, room.height / height]);
  const scale = zoom ?? Math.max(Math.min(...fits, 1), SMALLEST_FIT);
  const picture = pack(
    groups.toSorted((a, b) => urgency(b) - urgency(a)),
    room.width / scale,
  );
  const zoomBy = (factor: number) => setZoom(Math.min(Math.max(scale * factor, 0.25), 2));
  const critical = new Set(
    plan.edges.filter((edge) => edge.critical).map((e) => `${e.from}>${e.to}`),
  );

  const isCritical = ({ from, to }: Link) => critical.has(`${from}>${to}`);
  const isNear = ({ from, to }: Link) => selected === from || selected === to;
  // What matters most is drawn last, and so on top.
  const weight = (link: Link) => 2 * Number(isCritical(link)) + Number(isNear(link));

  useEffect(() => {
    const cards = frame.current?.querySelectorAll<HTMLElement>(".card") ?? [];
    const named = (name: unknown) => [...cards].find(({ dataset }) => dataset.task === name);
    const card = named(selected) ?? named(plan.around);
    card?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected, plan.around, room]);

  const cards = picture.groups
    .flatMap((group) =>
      group.cards.map(({ name, x, y }) => ({ name, x: x + group.x, y: y + group.y })),
    )
    .sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
  return (
    <section class="graph" aria-label="Task graph">
      <header>
        <Caption plan={plan} list={list} />
        <span class="zoom">
          <button type="button" aria-label="Zoom out" data-key="-" onClick={() => zoomBy(0.8)}>
            −
          </button>
          <button type="button" data-key="0" onClick={() => setZoom(undefined)}>
            Fit
          </button>
          <button type="button" aria-label="Zoom in" data-key="+=" onClick={() => zoomBy(1.25)}>
            +
          </button>
        </span>
      </header>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the links inside */}
      <div class="frame" ref={frame} onKeyDown={moveAmongCards}>
        {names.length === 0 && <Nothing plan={plan} />}
        <div
          class="picture"
          style={{ ...sized(picture), zoom: scale }}
          hidden={room.width <= 0 || names.length === 0}
        >
          <svg width={picture.width} height={picture.height} aria-hidden="true">
            {picture.groups.flatMap(({ x, y, lines }) =>
              lines
                .toSorted((a, b) => weight(a) - weight(b))
                .map(({ from, to, path }) => (
                  <path
                    key={`${from}>${to}`}
                    d={path}
                    transform={`translate(${x} ${y})`}
                    data-critical={isCritical({ from, to })}
                    data-near={isNear({ from, to })}
                  />
                )),
            )}
          </svg>
          {cards.map(({ name, ...at }) => {
            const node = nodes.get(name);
            return node && <Node key={name} node={node} at={at} isSelected={name === selected} />;
          })}
        </div>
      </div>
    </section>
  );
}

const sized = ({ width, height }: typeof CARD) => ({ width: `${width}px`, height: `${height}px` });

function Caption({ plan, list }: Omit<GraphProps, "selected">) {
  const { nodes, counts, around, path, finishedDrawn } = plan;
  const finished = counts.closed - finishedDrawn;
  const others = counts.total - nodes.length - finished;
  const folded = [
    finished && `${number(finished)} finished`,
    others && `${number(others)} further off`,
  ];
  return (
    <>
      <h2>Plan</h2>
      {path.length > 0 && (
        <button type="button" class="path-key" onClick={() => list("is:critical ")}>
          Critical path: {number(path.length)} tasks, {plural(+path.days.toFixed(1), "day")}
        </button>
      )}
      {around ? (
        <a class="around" href={linkTo({ around: "" })}>
          Around <code>{around}</code> · show the whole plan
        </a>
      ) : (
        finished + others > 0 && <span>Folded: {folded.filter(Boolean).join(", ")}</span>
      )}
    </>
  );
}

function Nothing({ plan: { counts, workstream } }: { plan: Plan }) {
  return (
    <p class="nothing">
      {counts.total > 0 ? "Everything is finished." : "No tasks yet."} Add one:
      <code>{`git mu task add -w ${workstream} -t "A title"`}</code>
    </p>
  );
}

interface NodeProps {
  node: Plan["nodes"][number];
  at: Point;
  isSelected: boolean;
}

function Node({ node, at, isSelected }: NodeProps) {
  const { name, title, owner, critical } = node;
  const stage = useStage(node);
  const fold = (side: string, count: number) =>
    count > 0 && (
      <a
        class={`fold ${side}`}
        href={linkTo({ around: name })}
        title={`Unfold ${plural(count, "task")} ${side} ${name}`}
        tabIndex={-1}
      >
        +{count}
      </a>
    );
  return (
    <div class="node" style={{ ...sized(CARD), left: `${at.x}px`, top: `${at.y}px` }}>
      <a
        class="card"
        href={linkTo({ task: name })}
        title={`${name}: ${title}`}
        aria-current={isSelected}
        data-task={name}
        data-stage={stage}
        data-critical={critical}
      >
        <span class="line">
          <code>{name}</code>
          <Badge stage={stage}>{stage === "running" && owner ? owner : stage}</Badge>
        </span>
        <bdi class="title">{title}</bdi>
      </a>
      {fold("before", node.foldedBefore)}
      {fold("after", node.foldedAfter)}
    </div>
  );
}
