/** Tests a path against globs. A folder's name, or a pattern for one, covers all that is in it. */
export async function pathMatcher(globs: readonly string[]): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import("picomatch");
  const clean = globs
    .map((glob) => glob.replace(/^\.?\/|\/$/g, ""))
    .map((glob) => (/^\.?$/.test(glob) ? "**" : glob));
  const matches = picomatch(
    clean.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, nonegate: true },
  );
  return (path) => matches(path);
}
