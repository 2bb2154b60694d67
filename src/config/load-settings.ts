import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { localPath, type Repository } from "../git/repository.ts";
import { childProcess, gitFailure } from "../git/run.ts";
import { keepSealedJson, readSealedJson } from "../system/sealed-file.ts";
import { type Entry, Settings } from "./settings.ts";

/** What the common commands ask for. Other keys may hold secrets, so they are never copied. */
const CACHED_KEY =
  /^(user\.(name|email)|extensions\..*|core\.sharedrepository|maintenance\.auto|mu\.[^.]+)$/;
/** Of these, only that they are set is kept. */
const LISTED_KEY = /^(mu\..+\.[^.]+|remote\..+\.url)$/;
const HOLDS_CREDENTIALS = /:\/\/.*@/;

/** A file's times cannot be trusted to show a change that follows this closely on the last. */
const SETTLE_MS = 20;

interface Cached {
  /** Changes whenever git would read other files, or other text in them. */
  stamp: string;
  files: string[];
  entries: readonly Entry[];
}

interface Excerpt extends Cached {
  listed: string[];
}

/** All the keys, for a process that runs many commands. They stay in its memory. */
const remembered = new WeakMap<Repository, Cached>();

/** Git's config. The few keys that every write needs are kept, so that a write need not ask git. */
export function loadSettings(repo: Repository): Settings {
  const isCurrent = <Known extends Cached>(known: Known | undefined): known is Known =>
    !!known && known.stamp === stampOf(repo, known.files, Number.POSITIVE_INFINITY);
  const whole = remembered.get(repo);
  if (isCurrent(whole)) return new Settings(whole.entries);
  const path = localPath(repo, "index", `${basename(repo.gitDir)}.settings`);
  const cached = readSealedJson<Excerpt>(path);
  if (cached?.listed && isCurrent(cached))
    return new PartlyKnownSettings(cached, () => learn(repo).entries);
  const { entries, files, stamp } = learn(repo);
  const upstream = upstreamKeys(entries);
  // A branch's remote may be a URL, and that may hold a token anywhere.
  const isPlain = entries.every(
    ([key, value]) => !upstream.includes(key) || /^[\w./-]*$/.test(value),
  );
  const kept = entries.filter(
    ([key]) => CACHED_KEY.test(key) || (isPlain && upstream.includes(key)),
  );
  const listed = entries.map(([key]) => key).filter((key) => isListed(key, upstream));
  if (stamp && ![...kept.flat(), ...listed].some((text) => HOLDS_CREDENTIALS.test(text))) {
    keepSealedJson(path, { stamp, files, entries: kept, listed });
  }
  return new Settings(entries);
}

function upstreamKeys(entries: readonly Entry[]): string[] {
  const target = new Settings(entries).get("mu.target");
  return target ? [`branch.${target}.remote`, `branch.${target}.merge`] : [];
}

const isListed = (key: string, upstream: string[]) =>
  LISTED_KEY.test(key) || upstream.includes(key);

function learn(repo: Repository) {
  const started = Date.now();
  const { entries, files } = askGit(repo);
  const stamp = files && stampOf(repo, files, started - SETTLE_MS);
  if (files && stamp) remembered.set(repo, { stamp, files, entries });
  return { entries, files, stamp };
}

class PartlyKnownSettings extends Settings {
  private whole: readonly Entry[] | undefined;

  constructor(
    private readonly known: Excerpt,
    private readonly loadWhole: () => readonly Entry[],
  ) {
    super([]);
  }

  override get entries(): readonly Entry[] {
    this.whole ??= this.loadWhole();
    return this.whole;
  }

  protected override keysOfSubsections(): readonly string[] {
    return this.known.listed;
  }

  protected override entriesFor(key: string): readonly Entry[] {
    const { entries, listed } = this.known;
    if (CACHED_KEY.test(key) || entries.some(([kept]) => kept === key)) return entries;
    return isListed(key, upstreamKeys(entries)) && !listed.includes(key) ? [] : this.entries;
  }
}

/** `files` is every file that could have a say; undefined if more than files do. */
function askGit(repo: Repository): { entries: readonly Entry[]; files: string[] | undefined } {
  const args = ["config", "--list", "--show-origin", "-z"];
  const options = { cwd: repo.cwd, env: repo.env, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr, error } = childProcess().spawnSync("git", args, options);
  if (status !== 0) throw gitFailure(args, error?.message ?? stderr);
  const fields = stdout.split("\0").slice(0, -1);
  const { entries } = Settings.parse(fields.filter((_, i) => i % 2 === 1));

  const files = new Set(usualFiles(repo));
  for (const [i, [key, value]] of entries.entries()) {
    const origin = /^file:(.*)/s.exec(fields[2 * i] ?? "")?.[1];
    const isInclude = /^include(if\..*)?\.path$/.test(key);
    const isUnforeseeable = key.startsWith("includeif.onbranch:") || /^(%|~[^/])/.test(value);
    if (!origin || (isInclude && isUnforeseeable)) return { entries, files: undefined };
    const file = resolve(repo.cwd, origin);
    files.add(file);
    if (isInclude) files.add(resolve(dirname(file), value.replace(/^~/, repo.env.HOME ?? "")));
  }
  return { entries, files: [...files] };
}

/** These count even while they are missing or empty. */
function usualFiles({ env, commonDir, gitDir, cwd }: Repository): string[] {
  const home = env.HOME ?? "/";
  return [
    env.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig",
    join(env.GIT_EXEC_PATH ?? "/", "../../etc/gitconfig"),
    env.GIT_CONFIG_GLOBAL ?? join(home, ".gitconfig"),
    join(env.XDG_CONFIG_HOME || join(home, ".config"), "git/config"),
    join(commonDir, "config"),
    join(gitDir, "config.worktree"),
  ].map((file) => resolve(cwd, file));
}

/** Undefined if settings come from the environment, or a file has changed since `settledBy`. */
function stampOf({ env, gitDir }: Repository, files: string[], settledBy: number) {
  if (env.GIT_CONFIG || env.GIT_CONFIG_COUNT || env.GIT_CONFIG_PARAMETERS) return undefined;
  try {
    const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
    if (stats.some((stat) => stat && stat.ctimeMs > settledBy)) return undefined;
    const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM } =
      env;
    return [
      [gitDir, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM],
      stats.map((stat) => stat && [stat.ino, stat.size, stat.ctimeMs]),
    ].join();
  } catch {
    return undefined;
  }
}
