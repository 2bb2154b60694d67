import type { ObjectReader } from "../git/objects.ts";
import type { Repository } from "../git/repository.ts";
import { MuError, usageError } from "../model/errors.ts";
import { type Gate, isSameGate } from "../model/gate.ts";
import { checkName } from "../model/names.ts";
import { checkoutPaths, MUCONFIG, parseMuconfig } from "./muconfig.ts";
import { Settings } from "./settings.ts";

const DEFAULT_TIMEOUT_SECONDS = 30 * 60;

/** The `[mu "gate.NAME"]` sections of one source, in order. */
export function gatesIn(settings: Settings, source: Gate["source"]): Gate[] {
  if (settings.get("mu.gate.command")) {
    throw usageError("bad_setting", 'A gate needs a name: write its section as [mu "gate.NAME"].');
  }
  const names = settings
    .subsections("mu")
    .flatMap((section) => /^gate\.(.+)$/.exec(section)?.[1] ?? [])
    .map((name) => checkName("gate", name));
  const someAreFast = names.some((name) => settings.flag(`mu.gate.${name}.fast`));
  return names.map((name) => {
    const key = `mu.gate.${name}`;
    const commands = settings.all(`${key}.command`);
    const command = commands.at(-1)?.trim();
    if (!command)
      throw usageError("bad_setting", `Gate ${name} has no command; set ${key}.command.`);
    // Git would keep the last one, and the gate would pass without the others.
    if (source !== "config" && new Set(commands).size > 1) {
      throw usageError(
        "bad_setting",
        `Gate ${name} has two commands in ${MUCONFIG}. Join them with &&, or make two gates.`,
      );
    }
    const [report, extra] = checkoutPaths(settings, `${key}.report`);
    if (extra) throw usageError("bad_setting", `${key}.report must be one file or one folder.`);
    return {
      name,
      command,
      timeoutMs: settings.seconds(`${key}.timeout`, DEFAULT_TIMEOUT_SECONDS) * 1000,
      budgetMs: settings.seconds(`${key}.budget`, 0) * 1000 || undefined,
      fast: settings.flag(`${key}.fast`, !someAreFast),
      report,
      source,
    };
  });
}

/** What judges commits that are bound for one tip of the target. It parses each `.muconfig` once. */
export class Rules {
  private readonly parsed = new Map<string, Promise<Settings>>();

  constructor(
    private readonly repo: Repository,
    private readonly objects: ObjectReader,
    private readonly config: Settings,
    /** Null while the target has no commit. */
    readonly tip: string | null,
  ) {}

  async muconfig(commit: string | null): Promise<Settings> {
    const oid = (await this.objects.root(commit)).get(MUCONFIG)?.oid;
    if (!oid) return new Settings([]);
    const settings =
      this.parsed.get(oid) ??
      this.objects.read(oid, "blob").then((bytes) => parseMuconfig(this.repo, bytes));
    this.parsed.set(oid, settings);
    return settings;
  }

  async ownGates(commit: string): Promise<Gate[]> {
    return gatesIn(await this.muconfig(commit), "commit");
  }

  /** Every gate that a commit needs, fast ones first. With no commit, those of the target. */
  async gatesFor(commit: string | null): Promise<Gate[]> {
    const own = commit ? await this.ownGates(commit) : [];
    const targets = await this.muconfig(this.tip)
      .then((settings) => gatesIn(settings, "target"))
      .catch((error) => {
        // A commit that mends the target's unreadable file has to be able to get there.
        if (own.length > 0 && isBadSetting(error)) return [];
        throw error;
      });
    const gates: Gate[] = [];
    for (const gate of [...own, ...targets, ...gatesIn(this.config, "config")]) {
      const same = gates.find((other) => isSameGate(other, gate));
      if (same) same.report ??= gate.report;
      else gates.push(gate);
    }
    return gates.sort((a, b) => Number(b.fast) - Number(a.fast));
  }

  /** The target's `.muconfig`, then git config. No task has a say in these. */
  async policy(): Promise<Settings> {
    return new Settings([...(await this.muconfig(this.tip)).entries, ...this.config.entries]);
  }
}

export const isBadSetting = (error: unknown): error is MuError =>
  error instanceof MuError && /^bad_(muconfig|setting|name|duration)$/.test(error.code);

/** Globs for the paths that no task may change. */
export function protectedPaths(policy: Settings): string[] {
  const globs = policy
    .all("mu.land.protect")
    .flatMap((list) => list.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []);
  return globs.map((glob) => glob.trim()).filter(Boolean);
}

function choice(policy: Settings, key: string, choices: string[]): string[] {
  const values = policy.all(key);
  const wrong = values.find((value) => !choices.includes(value));
  if (wrong === undefined) return values;
  throw usageError(
    "bad_setting",
    `${key} must be ${choices.join(" or ")}; got ${JSON.stringify(wrong)}.`,
  );
}

/** Git config can require reviews, and cannot waive the target's. */
export const requiresReview = (policy: Settings): boolean =>
  choice(policy, "mu.review", ["required", "optional"]).includes("required");

export const landsOnBranch = (policy: Settings): boolean =>
  choice(policy, "mu.land", ["branch", "direct"]).at(-1) === "branch";
