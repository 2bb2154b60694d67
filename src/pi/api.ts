// The part of pi's extension API that we use. pi is no dependency, since it needs a newer Node.

export interface Message {
  role: string;
  content: string | { type: string; text?: string }[];
  stopReason?: string;
  errorMessage?: string;
}

export interface PiContext {
  cwd: string;
  ui: {
    setStatus(key: string, text: string | undefined): void;
    setEditorText(text: string): void;
  };
  sessionManager: { getSessionId(): string; getSessionFile(): string | undefined };
  isIdle(): boolean;
  abort(): void;
}

interface Events {
  session_start: { reason: string };
  session_shutdown: { reason: string };
  agent_start: object;
  message_start: { message: Message };
  agent_end: { messages: Message[] };
  agent_before_settle: { outcome: string; continue: boolean; entries: unknown[] };
  agent_settled: { aborted: boolean };
  ui_prompt_start: object;
  ui_prompt_end: object;
}

export interface Pi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: PiContext) => unknown,
  ): void;
  sendUserMessage(
    text: string,
    options: { deliverAs?: "steer" | "followUp"; expandPromptTemplates?: boolean },
  ): void;
  sendMessage(
    message: { customType: string; content: string; display: boolean },
    options: { deliverAs: "followUp"; triggerTurn: boolean },
  ): void;
  registerCommand(
    name: string,
    command: {
      description: string;
      handler(args: string, context: { newSession(): Promise<{ cancelled: boolean }> }): unknown;
    },
  ): void;
  registerTool<Input>(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    execute(id: string, input: Input): Promise<{ content: object[]; details: object }>;
  }): void;
}

/** pi makes both anew for each context, and the old ones then throw. */
export interface Host {
  pi: Pi;
  context: PiContext | undefined;
}

export function textOf({ content }: Message): string {
  return typeof content === "string"
    ? content
    : content.flatMap(({ text }) => text ?? []).join("\n");
}
