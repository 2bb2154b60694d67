/**
 * Whether some path could match a glob of each list. In doubt, it could. As in `land`, a glob that
 * matches a folder covers all that is in it. A task with no globs has no ground.
 */
export function groundsOverlap(ours: readonly string[], theirs: readonly string[]): boolean {
  const others = theirs.flatMap(patternsOf);
  return ours.flatMap(patternsOf).some((a) => others.some((b) => patternsMeet(a, b)));
}

const MOST_ALTERNATIVES = 64;
const SPECIAL = /[*?[\]{}()|!@+\\"]/;

/** Each is a list of path segments. */
function patternsOf(glob: string): string[][] {
  // Some file systems ignore case.
  return withoutBraces(glob.toLowerCase()).map((each) =>
    each
      // A group may hold a slash, so nothing from its segment on can be compared.
      .replace(/[^/]*[{(|\\"].*|[^/]*\[[^\]]*\/.*/s, "**")
      .split("/")
      .filter((segment) => segment !== "" && segment !== "."),
  );
}

function withoutBraces(glob: string): string[] {
  let globs = [glob];
  for (;;) {
    const next = globs.flatMap((each) => {
      const [, before, list, after] =
        /^([^{[(\\"]*)\{([^{}[(\\"]*,[^{}[(\\"]*)\}(.*)$/s.exec(each) ?? [];
      return list && !list.includes("..")
        ? list.split(",").map((item) => before + item + after)
        : each;
    });
    if (next.length === globs.length || next.length > MOST_ALTERNATIVES) return globs;
    globs = next;
  }
}

function patternsMeet(a: string[], b: string[]): boolean {
  for (let i = 0; i < Math.min(a.length, b.length); i++) {
    const [ours = "", theirs = ""] = [a[i], b[i]];
    if (ours.includes("**") || theirs.includes("**")) return !areOtherKindsOfFile(a, b);
    if (!segmentsMeet(ours, theirs)) return false;
  }
  return true;
}

/** As `*.md` and `*.ts` are, at any depth. A bare name with a dot may be a folder's. */
function areOtherKindsOfFile(...patterns: string[][]): boolean {
  const [a, b] = patterns.map((segments) => /\*.*(\.\w+)$/.exec(segments.at(-1) ?? "")?.[1]);
  return !!a && !!b && a !== b;
}

/** Compares the plain text before the first wildcard, and after the last. */
function segmentsMeet(a: string, b: string): boolean {
  const [ours, theirs] = [a.split(SPECIAL), b.split(SPECIAL)];
  if (ours.length === 1 && theirs.length === 1) return a === b;
  const agree = (at: number, has: "startsWith" | "endsWith") => {
    const [x = "", y = ""] = [ours.at(at), theirs.at(at)];
    return (theirs.length > 1 && x[has](y)) || (ours.length > 1 && y[has](x));
  };
  return agree(0, "startsWith") && agree(-1, "endsWith");
}
