import type { Environment } from "../system/paths.ts";
import type { Agent } from "./records.ts";
import type { Pane } from "./tmux.ts";

/** One running agent, as something to talk to. */
export interface Line {
  env: Environment;
  agent: Agent;
  pane: Pane;
  signal: AbortSignal | undefined;
}

/** How prompts reach one kind of CLI. */
export interface Driver {
  /** It keeps a prompt for after the present run by itself. */
  queues: boolean;
  /** True once the CLI has confirmed the prompt, and null if it cannot. */
  prompt(line: Line, text: string, how: { steer: boolean }): Promise<true | null>;
  /** Returns once the run has ended, where the CLI can tell. */
  abort(line: Line): Promise<void>;
  newContext(line: Line): Promise<void>;
}
