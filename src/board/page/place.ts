import { useLayoutEffect, useState } from "preact/hooks";

/** What is being looked at. It lives in the URL's fragment, so Back and a reload both work. */
export interface Place {
  w?: string;
  task?: string;
  around?: string;
}

const present = (): Place => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** A link to here with these parts changed. An empty part is dropped. */
export function linkTo(change: Place): string {
  const parts = Object.entries({ ...present(), ...change }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts)}`;
}

export function go(change: Place): void {
  location.hash = linkTo(change);
}

export function usePlace(): Place {
  const [place, setPlace] = useState(present);
  useLayoutEffect(() => addEventListener("hashchange", () => setPlace(present())), []);
  return place;
}
