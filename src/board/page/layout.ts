import { Graph, layout } from "@dagrejs/dagre";

export const CARD = { width: 188, height: 68 };
const GAP = { x: 52, y: 12, groups: 28 };
/** Past this many, a layout takes too long and shows nothing but lines. */
const MANY_EDGES = 90;
const ARROWHEAD = "h5m-4 -3.5l4 3.5l-4 3.5";
const ARROW_ROOM = 7;

export interface Point {
  x: number;
  y: number;
}

export interface Link {
  from: string;
  to: string;
}

/** Tasks that are joined by edges, laid out from left to right. Points are from its top left. */
export interface Group {
  width: number;
  height: number;
  cards: (Point & { name: string })[];
  lines: (Link & { path: string })[];
}

export function groupsOf(names: string[], all: Link[]): Group[] {
  const links = all.length > MANY_EDGES ? withoutImplied(all) : all;
  const unplaced = new Set(names);
  const groups: Group[] = [];
  for (const first of unplaced) {
    const joined = new Set([first]);
    for (const name of joined) {
      unplaced.delete(name);
      for (const { from, to } of links) if (from === name || to === name) joined.add(from).add(to);
    }
    const inside = links.filter(({ from }) => joined.has(from));
    groups.push(layOut([...joined], inside));
  }
  return groups;
}

/** Leaves out each edge whose ends a longer path joins too. */
function withoutImplied(links: Link[]): Link[] {
  const after = (name: string) => links.filter(({ from }) => from === name).map(({ to }) => to);
  return [...new Set(links.map(({ from }) => from))].flatMap((from) => {
    const further = new Set(after(from).flatMap(after));
    for (const name of further) for (const next of after(name)) further.add(next);
    return after(from).flatMap((to) => (further.has(to) ? [] : { from, to }));
  });
}

function layOut(names: string[], links: Link[]): Group {
  if (links.length === 0) {
    return { ...CARD, cards: names.map((name) => ({ name, x: 0, y: 0 })), lines: [] };
  }
  const graph = new Graph();
  graph.setGraph({ rankdir: "LR", ranksep: GAP.x, nodesep: GAP.y, edgesep: 10 });
  // The library keeps nodes in plain objects, where a name like "constructor" is taken.
  const key = (name: string) => `task:${name}`;
  for (const name of names) graph.setNode(key(name), { ...CARD });
  for (const { from, to } of links) graph.setEdge(key(from), key(to), {});
  layout(graph);

  const side = (name: string, across: number): Point => {
    const { x, y } = graph.node(key(name));
    return { x: x + (across * CARD.width) / 2, y };
  };
  const lines = links.map(({ from, to }) => {
    // Its points alternate between the gaps and the columns of cards that the edge passes.
    const points: Point[] = graph.edge(key(from), key(to)).points.slice(1, -1);
    const passed = points.filter((_, i) => i % 2 === 1);
    const lanes = passed.flatMap(({ x, y }) =>
      [-1, 1].map((s) => ({ x: x + (s * CARD.width) / 2, y })),
    );
    const end = side(to, -1);
    return { from, to, path: curve([side(from, 1), ...lanes, { ...end, x: end.x - ARROW_ROOM }]) };
  });
  const cards = names.map((name) => {
    const { x, y } = side(name, -1);
    return { name, x, y: y - CARD.height / 2 };
  });
  return { width: graph.graph().width, height: graph.graph().height, cards, lines };
}

function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, i) => {
    const last = points[i - 1];
    if (!last) return `M${x} ${y}`;
    const middle = (last.x + x) / 2;
    return `C${middle} ${last.y} ${middle} ${y} ${x} ${y}`;
  });
  return steps.join("") + ARROWHEAD;
}

/**
 * Packs groups into the columns that fit a width, each as high up as it will go. Tasks with no edge
 * drawn go in rows of their own below.
 */
export function pack(groups: Group[], room: number) {
  const pitch = CARD.width + GAP.x;
  const columnsIn = (width: number) => Math.max(Math.floor((width + GAP.x + 1) / pitch), 1);
  const depths: number[] = Array(columnsIn(room)).fill(0);
  const size = { width: 0, height: 0 };
  const place = (group: Group, gap: number) => {
    const span = Math.min(columnsIn(group.width), depths.length);
    const tops = depths.slice(span - 1).map((_, i) => Math.max(...depths.slice(i, i + span)));
    const y = Math.min(...tops);
    const column = tops.indexOf(y);
    depths.fill(y + group.height + gap, column, column + span);
    size.width = Math.max(size.width, column * pitch + group.width);
    size.height = Math.max(size.height, y + group.height);
    return { ...group, x: column * pitch, y };
  };
  const joined = groups
    .filter(({ lines }) => lines.length > 0)
    .map((group) => place(group, GAP.groups));
  depths.fill(Math.max(...depths));
  const alone = groups
    .filter(({ lines }) => lines.length === 0)
    .map((group) => place(group, GAP.y));
  return { ...size, groups: [...joined, ...alone] };
}
