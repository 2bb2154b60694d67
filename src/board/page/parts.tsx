import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { formatDuration } from "../../model/duration.ts";
import type { Card } from "../cards.ts";
import type { Loaded } from "./live.ts";
import { linkTo } from "./place.ts";

/** The names of the done tasks that cannot land yet. */
export const Held = createContext<ReadonlySet<string>>(new Set());

export function useStage({ name, stage }: Card) {
  return useContext(Held).has(name) && stage === "queued" ? "held" : stage;
}

/** Each stage has a shape and a word as well as a colour. */
export function Badge({ stage, children }: { stage: string; children?: ComponentChildren }) {
  return (
    <span class="badge" data-stage={stage}>
      <i class="mark" />
      {children ?? stage}
    </span>
  );
}

export function TaskRow({ card, children }: { card: Card; children?: ComponentChildren }) {
  return (
    <a class="row" href={linkTo({ task: card.name })} data-item>
      <Badge stage={useStage(card)} />
      <code>{card.name}</code>
      <bdi class="title">{card.title}</bdi>
      {children}
    </a>
  );
}

interface SectionProps<Data> {
  title: string;
  aside?: ComponentChildren;
  from: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}

export function Section<Data>({ title, aside, from, children }: SectionProps<Data>) {
  return (
    <section class="section" aria-label={title}>
      <h2>
        {title} <small>{aside}</small>
      </h2>
      {from.error && <p class="error">{from.error}</p>}
      {from.data && children(from.data)}
    </section>
  );
}

export const number = (count: number): string => count.toLocaleString("en");

export function age(time: string | number): string {
  const ms = Date.now() - new Date(time).getTime();
  return formatDuration(Math.max(Math.round(ms / 1000), 1) * 1000);
}

export function Ago({ at }: { at: string }) {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {age(at)} ago
    </time>
  );
}
