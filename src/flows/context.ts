import { gitUser, type Settings } from "../config/settings.ts";
import { findRepository, type Repository } from "../git/repository.ts";
import { asMuError, MuError } from "../model/errors.ts";
import { Store } from "../store/store.ts";
import type { Edit, Writer } from "../store/transaction.ts";
import type { Environment } from "../system/paths.ts";
import { workspaceAt } from "../workspace/records.ts";

/** How a command speaks while it runs. Each face shows this in its own way. */
export interface Feedback {
  warn(message: string): void;
  /** What is going on now. Only a terminal shows it. */
  progress(message: string): void;
  /** Stdin is the user's to fill, and carries no protocol. */
  hasStdin?: boolean;
  /** Ends waits and gates early. */
  signal?: AbortSignal | undefined;
}

/** A place from which commands are run. It keeps its caches and git processes between them. */
export interface Session {
  cwd: string;
  env: Environment;
  /** An error outside a repository, which only the verbs that need one will throw. */
  store: Store | MuError;
  /** Set if a clone on another machine asks. `names` are those of its other agents. */
  visitor?: { names: string[] };
}

export async function openSession(cwd: string, env: Environment): Promise<Session> {
  const store = await findRepository(cwd, env).then((repo) => new Store(repo), asMuError);
  return { cwd, env, store };
}

export async function closeSession({ store }: Session): Promise<void> {
  if (store instanceof Store) await store.close();
}

/** One command. Whatever costs time is worked out only if the command asks for it. */
export class Context {
  private loadedSettings: Promise<Settings> | undefined;
  private group: string | undefined;

  constructor(
    readonly session: Session,
    readonly feedback: Feedback,
  ) {}

  get env(): Environment {
    return this.session.env;
  }

  get store(): Store {
    if (this.session.store instanceof MuError) throw this.session.store;
    return this.session.store;
  }

  get repo(): Repository {
    return this.store.repo;
  }

  settings(): Promise<Settings> {
    this.loadedSettings ??= import("../config/load-settings.ts").then(({ loadSettings }) =>
      loadSettings(this.repo),
    );
    return this.loadedSettings;
  }

  /** Call it after changing git config. */
  forgetSettings(): void {
    this.loadedSettings = undefined;
  }

  /** The agent that runs this command, if it is one. */
  agentName(): string | undefined {
    return this.env.MU_AGENT_NAME || workspaceAt(this.repo)?.agent;
  }

  async actor(): Promise<string> {
    return this.agentName() ?? gitUser(await this.settings(), this.repo).name;
  }

  async writer(): Promise<Writer> {
    const settings = await this.settings();
    (await this.store.database()).warmUp(settings);
    const { randomId } = await import("../system/ids.ts");
    this.group ??= randomId();
    return {
      store: this.store,
      group: this.group,
      settings,
      actor: await this.actor(),
    };
  }

  /** Writes to this clone. It reaches the remote with the next push. */
  async write<T>(workstream: string, edit: Edit<T>): Promise<T> {
    const [writer, { write }] = await Promise.all([
      this.writer(),
      import("../store/transaction.ts"),
    ]);
    return write(writer, workstream, edit);
  }
}
