import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Marks } from "../../flows/board/changes.ts";
import { messageOf } from "../../model/errors.ts";
import type { Panels } from "../panels.ts";

/** Follows the refs while the tab shows: a browser keeps only six connections to one server. */
export function useMarks() {
  const [marks, setMarks] = useState<Marks>();
  const [trouble, setTrouble] = useState<string>();
  useEffect(() => {
    let source: EventSource | undefined;
    const follow = () => {
      source?.close();
      if (document.hidden) return;
      let cause = "The board has stopped. Run git mu board again, and open its new link.";
      source = new EventSource("events");
      source.addEventListener("message", ({ data }) => {
        setMarks(JSON.parse(data));
        setTrouble(undefined);
      });
      source.addEventListener("trouble", ({ data }) => {
        cause = JSON.parse(data);
      });
      source.addEventListener("error", () => setTrouble(cause));
    };
    follow();
    document.addEventListener("visibilitychange", follow);
  }, []);
  return { marks, trouble };
}

export interface Loaded<Data> {
  data?: Data | undefined;
  error?: string;
}

/**
 * Reads a panel, and again whenever `mark` changes. One request runs at a time, so a burst of
 * writes neither piles requests up nor starves the page. What it had stays until the next comes.
 */
export function usePanel<Name extends keyof Panels>(
  name: Name,
  query: Record<string, string>,
  mark: unknown,
): Loaded<Panels[Name]> {
  const [loaded, setLoaded] = useState<Loaded<Panels[Name]>>({});
  const queue = useRef({ next: "", busy: false }).current;
  const url = `${name}?${new URLSearchParams(query)}`;
  useLayoutEffect(() => {
    queue.next = url;
    if (!queue.busy) void drain();
    async function drain() {
      queue.busy = true;
      while (queue.next) {
        const asked = fetch(queue.next);
        queue.next = "";
        try {
          const response = await asked;
          const body = await response.json();
          setLoaded(response.ok ? { data: body } : { error: body.message });
        } catch (error) {
          setLoaded(({ data }) => (data ? { data } : { error: messageOf(error) }));
        }
      }
      queue.busy = false;
    }
  }, [url, mark]);
  return loaded;
}

/** The time, moving on in steps while the tab shows. */
export function useNow(stepMs: number): number {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setNow(Date.now()), stepMs);
    return () => clearInterval(timer);
  }, [stepMs]);
  return now;
}
