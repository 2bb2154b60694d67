import type { Activity, Report } from "./activity.ts";

/** The part that we read of what Claude Code and Codex give a hook. */
interface HookInput {
  hook_event_name?: string;
  session_id?: string;
  transcript_path?: string | null;
  source?: string;
  last_assistant_message?: string | null;
  error?: string;
  error_details?: string;
}

export interface HookEvent {
  report: Report;
  conversation: Partial<Pick<Activity, "session" | "transcript">>;
  /** The CLI would carry on if told to. */
  canNudge: boolean;
}

/** Undefined if the event changes nothing. */
export function readHookEvent(json: string, activity: Activity): HookEvent | undefined {
  const input = JSON.parse(json) as HookInput;
  const report = reportOf(input, activity);
  const { session_id: session, transcript_path: transcript } = input;
  const isMainThread = report?.event === "ready" || report?.event === "prompt";
  const conversation = isMainThread && session && transcript ? { session, transcript } : {};
  return report && { report, conversation, canNudge: input.hook_event_name === "Stop" };
}

function reportOf(input: HookInput, { state }: Activity): Report | undefined {
  const text = input.last_assistant_message ?? undefined;
  switch (input.hook_event_name) {
    case "SessionStart":
      // A compaction starts a session in the middle of a run.
      return input.source === "compact" ? undefined : { event: "ready" };
    case "UserPromptSubmit":
      return { event: "prompt" };
    case "PermissionRequest":
      return { event: "dialog" };
    case "PostToolUse":
    case "PostToolUseFailure":
      return state === "needs_permission" ? { event: "working" } : undefined;
    case "Stop":
      return { event: "end", text };
    case "StopFailure":
      return { event: "end", error: text || input.error_details || input.error || "API error" };
    case "Interrupt":
      return state === "needs_input" ? undefined : { event: "end" };
    default:
      return undefined;
  }
}
