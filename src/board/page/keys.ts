const ARROWS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A key does what the control that lists it in `data-key` does. `g` goes to the graph. */
export function onShortcut(event: KeyboardEvent): void {
  const { key, target } = event;
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const controls = [...document.querySelectorAll<HTMLElement>("[data-key]")];
  const control = controls.find(({ dataset: { key: keys = "" } }) =>
    key.length === 1 ? keys !== "Escape" && keys.includes(key) : keys === key,
  );
  const card =
    document.querySelector<HTMLElement>(".card[aria-current=true]") ??
    document.querySelector<HTMLElement>(".card");
  if (key === "g" || (control && key === "Escape")) card?.focus();
  if (!control) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.select();
  else control.click();
}

/** Moves the focus to the nearest card in an arrow's direction. */
export function moveAmongCards(event: KeyboardEvent): void {
  const arrow = ARROWS[event.key];
  if (!arrow || event.altKey || !(event.target instanceof HTMLElement)) return;
  event.preventDefault();
  const [dx, dy] = arrow;
  const from = event.target.getBoundingClientRect();
  const ahead = [...document.querySelectorAll<HTMLElement>(".card")].flatMap((card) => {
    const to = card.getBoundingClientRect();
    const [x, y] = [to.x - from.x, to.y - from.y];
    const [along, across] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
    return along > 1 ? { card, distance: along + 2 * across } : [];
  });
  ahead.sort((a, b) => a.distance - b.distance)[0]?.card.focus();
}

/** Moves the focus up or down the items of the list that listens. */
export function moveAmongItems(event: KeyboardEvent): void {
  const [, dy] = ARROWS[event.key] ?? [];
  if (!dy || !(event.currentTarget instanceof HTMLElement)) return;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-item]")];
  items[items.indexOf(event.target as HTMLElement) + dy]?.focus();
}
