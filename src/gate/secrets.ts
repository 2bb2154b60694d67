import { statSync } from "node:fs";
import { join } from "node:path";
import { withoutCredentials } from "../git/remote.ts";
import { readText } from "../system/files.ts";
import type { Environment } from "../system/paths.ts";

const SECRET_NAME =
  /TOKEN|SECRET|PASS(WORD|WD|PHRASE)?(_|$)|CREDENTIAL|(^|_|API)KEY|AUTH(?!OR_)|COOKIE|DSN/i;
/** A shorter value, such as `true`, would blank out ordinary words. */
const SHORTEST = 6;
const LARGEST_FILE = 1024 * 1024;

export interface SecretSources {
  env: Environment;
  commands: string[];
  /** The ignored files that were copied into the worktree, such as `.env`. */
  worktree: string;
  copied: string[];
}

/** Blanks the secrets that a gate could see, since the end of its output may go in a shared note. */
export function withoutSecrets(
  output: string,
  { env, commands, worktree, copied }: SecretSources,
): string {
  const inline = commands.flatMap((command) => [...command.matchAll(/([\w-]+)=["']?([^\s"']+)/g)]);
  const named = [
    ...Object.entries(env),
    ...inline.map(([, name = "", value]) => [name, value] as const),
  ];
  const secrets = [
    ...named.flatMap(([name, value]) => (SECRET_NAME.test(name) && value) || []),
    ...copied.flatMap((path) => valuesIn(join(worktree, path))),
  ];
  return secrets
    .filter((secret) => secret.length >= SHORTEST)
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, "[hidden]"), withoutCredentials(output));
}

function valuesIn(path: string): string[] {
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size > LARGEST_FILE) return [];
  const lines = (readText(path) ?? "").split("\n").map((line) => line.trim());
  return lines.map((line) => line.replace(/^[^=:]*[=:]\s*["']?|["']?,?$|["']?\s+#.*/g, ""));
}
