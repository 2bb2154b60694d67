import { useEffect, useRef, useState } from "preact/hooks";
import { moveAmongItems } from "./keys.ts";
import { usePanel } from "./live.ts";
import { number, Section, TaskRow } from "./parts.tsx";
import { go } from "./place.ts";

interface SearchProps {
  w: string;
  mark: unknown;
  query: string;
  setQuery(query: string): void;
}

export function Search({ w, mark, query, setQuery }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  const [wantsFirst, setWantsFirst] = useState(false);
  const { data, error } = usePanel("search", { w, q: query }, query && mark);
  const close = () => {
    setQuery("");
    input.current?.blur();
  };
  useEffect(() => {
    if (query) input.current?.focus();
  }, [query]);
  // Enter may be pressed before the answer to what was typed has come.
  useEffect(() => {
    if (!wantsFirst || data?.query !== query) return;
    setWantsFirst(false);
    if (!query || !data.cards[0]) return;
    go({ task: data.cards[0].name });
    close();
  }, [wantsFirst, data]);

  return (
    <search
      class="search"
      onKeyDown={(event) => (event.key === "Escape" ? close() : moveAmongItems(event))}
      onClick={({ target }) => target instanceof Element && target.closest("a") && close()}
    >
      <input
        ref={input}
        type="search"
        placeholder="Search tasks"
        aria-label="Search tasks"
        maxLength={200}
        data-key="/"
        data-item
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        onKeyDown={({ key }) => setWantsFirst(key === "Enter")}
      />
      {!query && <kbd>/</kbd>}
      {query && (
        <button type="button" class="scrim" aria-label="Close" tabIndex={-1} onClick={close} />
      )}
      {query && (error || data?.query) && (
        <div class="results">
          {data?.cards.map((card) => (
            <TaskRow key={card.name} card={card} />
          ))}
          <p role="status">{data ? countLine(data.cards.length, data.total) : error}</p>
        </div>
      )}
    </search>
  );
}

const NEXT_SHOWN = 6;

export function NextUp({ w, mark }: Pick<SearchProps, "w" | "mark">) {
  return (
    <Section title="Next up" from={usePanel("search", { w, q: "is:ready" }, mark)}>
      {({ cards }) =>
        cards.length === 0 ? (
          <p class="quiet">Nothing is ready.</p>
        ) : (
          cards.slice(0, NEXT_SHOWN).map((card) => <TaskRow key={card.name} card={card} />)
        )
      }
    </Section>
  );
}

function countLine(shown: number, total: number): string {
  if (total === 0) return "No task matches.";
  return shown < total
    ? `${shown} of ${number(total)}. Add a word to narrow it.`
    : `${total} found`;
}
