import type { GitPlace } from "../git/run.ts";
import { parseDuration } from "../model/duration.ts";
import { usageError } from "../model/errors.ts";

export type Entry = readonly [key: string, value: string];

/** Git config entries. Keys are as git lists them: lower case, but for a subsection. */
export class Settings {
  constructor(private readonly listed: readonly Entry[]) {}

  get entries(): readonly Entry[] {
    return this.listed;
  }

  /** From the records of `git config --list -z`. A key with no value means true. */
  static parse(records: readonly string[]): Settings {
    return new Settings(
      records.map((record) => {
        const newline = record.indexOf("\n");
        return newline < 0
          ? [record, "true"]
          : [record.slice(0, newline), record.slice(newline + 1)];
      }),
    );
  }

  all(key: string): string[] {
    return this.entriesFor(key)
      .filter(([name]) => name === key)
      .map(([, value]) => value);
  }

  /** The last value, as in git. An empty one is no value. */
  get(key: string): string | undefined {
    return this.all(key).at(-1) || undefined;
  }

  /** The names in the `[section "name"]` headings, in order. */
  subsections(section: "mu" | "remote"): string[] {
    const keys = this.keysOfSubsections().filter((key) => key.startsWith(`${section}.`));
    const names = keys.map((key) => key.slice(section.length + 1, key.lastIndexOf(".")));
    return [...new Set(names)].filter(Boolean);
  }

  /** The remotes that have a URL. */
  remotes(): string[] {
    const keys = this.keysOfSubsections();
    return this.subsections("remote").filter((name) => keys.includes(`remote.${name}.url`));
  }

  flag(key: string, fallback = false): boolean {
    const value = this.all(key).at(-1);
    if (value === undefined) return fallback;
    if (/^(true|yes|on|1)$/i.test(value)) return true;
    if (/^(false|no|off|0|)$/i.test(value)) return false;
    throw usageError("bad_setting", `${key} must be true or false; got ${JSON.stringify(value)}.`);
  }

  seconds(key: string, fallback: number): number {
    const value = this.get(key);
    return value === undefined ? fallback : parseDuration(value, key);
  }

  protected keysOfSubsections(): readonly string[] {
    return this.entries.map(([key]) => key);
  }

  protected entriesFor(_key: string): readonly Entry[] {
    return this.entries;
  }
}

/** Git's user. A clone with no identity can still plan and land. */
export function gitUser(settings: Settings, { env }: GitPlace): { name: string; email: string } {
  return {
    name:
      env.GIT_AUTHOR_NAME ||
      settings.get("user.name") ||
      env.USER ||
      process.getBuiltinModule("node:os").userInfo().username,
    email: env.GIT_AUTHOR_EMAIL || settings.get("user.email") || env.EMAIL || "git-mu@localhost",
  };
}
