import type { RemoteOptions } from "../../git/remote.ts";
import { messageOf } from "../../model/errors.ts";
import type { Link } from "../../sync/link.ts";
import type { Context } from "../context.ts";

/** The remote that tasks are shared with. Undefined until the user names one. */
export async function sharedRemote(context: Context): Promise<string | undefined> {
  return (await context.settings()).get("mu.remote");
}

export async function isOffline(context: Context): Promise<boolean> {
  return (await context.settings()).flag("mu.offline");
}

export async function openLink(context: Context, remote: string, options?: RemoteOptions) {
  const { Link } = await import("../../sync/link.ts");
  return Link.open(context, remote, { signal: context.feedback.signal, ...options });
}

/** For the commands that merge on their way to something else. */
export function warnOfConflicts({ feedback }: Context, { conflicts }: Link): void {
  const [first, ...others] = conflicts.values();
  const more = others.length > 0 ? ` There are ${others.length} more.` : "";
  if (first) feedback.warn(`Sync conflict. ${first.reason}${more} See: git mu conflicts`);
}

/**
 * Pushes these workstreams now, with the gate records and the work that they need. False, after a
 * warning, if it could not; null if nothing is shared.
 */
export async function publish(context: Context, workstreams: string[]): Promise<boolean | null> {
  const remote = await sharedRemote(context);
  if (!remote) return null;
  return tolerantly(
    context,
    remote,
    "Saved here, but not yet shared; git mu sync will send it",
    async (link) => {
      await (await import("../../sync/exchange.ts")).pushAll(link, workstreams);
    },
  );
}

/**
 * Fetches and merges these workstreams, with the gate records and finished work. False, after a
 * warning, if it could not; null if nothing is shared. `from` stands in for `mu.remote`.
 */
export async function pull(
  context: Context,
  workstreams: string[],
  from?: string,
): Promise<boolean | null> {
  const remote = from ?? (await sharedRemote(context));
  if (!remote) return null;
  return tolerantly(context, remote, "Using what was last fetched", async (link) => {
    const [{ absorbAll }, { ALL_PATTERNS }] = await Promise.all([
      import("../../sync/exchange.ts"),
      import("../../sync/link.ts"),
    ]);
    await link.inTurn(async () => {
      await link.fetch(ALL_PATTERNS);
      await absorbAll(link, workstreams);
    });
  });
}

async function tolerantly(
  context: Context,
  remote: string,
  consequence: string,
  action: (link: Link) => Promise<void>,
): Promise<boolean> {
  const fail = (cause: string) => {
    context.feedback.warn(`${consequence}. ${cause}`);
    return false;
  };
  if (await isOffline(context)) return fail("mu.offline is set.");
  try {
    const link = await openLink(context, remote);
    await action(link).finally(() => warnOfConflicts(context, link));
    const [problem] = link.problems.values();
    return problem ? fail(problem.message) : true;
  } catch (error) {
    context.feedback.signal?.throwIfAborted();
    return fail(messageOf(error));
  }
}
