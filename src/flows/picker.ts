import { gitUser } from "../config/settings.ts";
import { type Committer, Picker } from "../git/pick.ts";
import type { Context } from "./context.ts";

export async function committerOf(context: Context): Promise<Committer> {
  return gitUser(await context.settings(), context.repo);
}

/** `sign` is for commits that will be published, if the user signs theirs. */
export async function pickerFor(context: Context, { sign = false } = {}): Promise<Picker> {
  const [{ objects }, settings] = await Promise.all([context.store.database(), context.settings()]);
  const committer = {
    ...(await committerOf(context)),
    sign: sign && settings.flag("commit.gpgsign"),
  };
  return new Picker(context.repo, objects, committer);
}
