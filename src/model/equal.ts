/** Deep equality of stored values, whatever the order of their keys. */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isObject(a) || !isObject(b) || Array.isArray(a) !== Array.isArray(b)) return false;
  const covers = (x: typeof a, y: typeof a) => Object.keys(x).every((key) => equal(x[key], y[key]));
  return covers(a, b) && Object.keys(b).every((key) => key in a || b[key] === undefined);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
