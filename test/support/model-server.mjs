// A model on loopback, for pi, Claude Code and Codex. It obeys the lines of the latest prompt:
//
//   RUN: <command>         calls the CLI's shell tool (several lines run in turn)
//   CALL: <tool> <json>    calls any tool
//   SAY: <text>            the answer, once the calls are made; without it, "ok"
//   FAIL: <message>        an API error in place of the answer
import { createServer } from "node:http";

const SHELLS = { bash: "command", Bash: "command", exec_command: "cmd" };

export function obey({ prompt, results }) {
  const calls = [...prompt.matchAll(/^\s*(RUN|CALL): (.*)$/gm)].map(([, kind, rest]) => {
    const [, tool, json] = /^(\S+) ?(.*)$/.exec(rest);
    return kind === "RUN" ? { run: rest } : { tool, input: JSON.parse(json) };
  });
  const [error, text] = ["FAIL", "SAY"].map(
    (word) => prompt.match(RegExp(`^\\s*${word}: (.*)`, "m"))?.[1],
  );
  return (
    calls[results.length] ?? (error ? { error } : { text: text?.replaceAll("\\n", "\n") ?? "ok" })
  );
}

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** The conversation as `{prompt}` and `{result}` items, whichever API it came by. */
function itemsOf(body) {
  return (body.messages ?? body.input).flatMap((message) => {
    if (message.role === "tool") return { result: textOf(message.content) };
    if (message.type === "function_call_output") return { result: textOf(message.output) };
    if (!["user", "system"].includes(message.role)) return [];
    return [message.content].flat().flatMap((part) => {
      if (part.type === "tool_result") return { result: textOf(part.content) };
      const prompt = part.text ?? part;
      // What the CLIs add of their own is no prompt, unless it carries one.
      const isAdded =
        message.role === "system" || /^(<(?!pasted|hook_prompt)|# AGENTS)/.test(prompt);
      return isAdded && !/^\s*(RUN|SAY): |git mu task/m.test(prompt) ? [] : { prompt };
    });
  });
}

const STREAMS = {
  "/v1/chat/completions"({ id, text, call }) {
    const chunk = (delta, finish_reason) => ({ id, choices: [{ index: 0, delta, finish_reason }] });
    const tool_calls = call && [{ index: 0, id, type: "function", function: call }];
    return [
      chunk({ role: "assistant", content: text, tool_calls }),
      chunk({}, call ? "tool_calls" : "stop"),
    ];
  },
  "/v1/messages"({ id, text, call }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = call
      ? [
          { type: "tool_use", id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: call.arguments },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    const message = {
      id,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [],
      usage,
    };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
  "/v1/responses"({ id, text, call }) {
    const item = call
      ? { type: "function_call", call_id: id, ...call }
      : { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

export class ModelServer {
  /** Each request: `{prompt, results, prompts, tools, body}`. `results` follow the latest prompt. */
  turns = [];
  /** Gives `{run}`, `{tool, input}`, `{text}` or `{error}` for a turn. A test may replace it. */
  script = obey;

  static async start() {
    const model = new ModelServer();
    model.server = createServer((request, response) => model.serve(request, response));
    await new Promise((resolve) => model.server.listen(0, "127.0.0.1", resolve));
    model.url = `http://127.0.0.1:${model.server.address().port}`;
    return model;
  }

  async serve(request, response) {
    const raw = Buffer.concat(await request.toArray());
    const stream = STREAMS[request.url.split("?")[0]];
    if (!stream) return response.writeHead(404).end("{}");
    const body = JSON.parse(raw);
    const tools = (body.tools ?? []).map((tool) => tool.function?.name ?? tool.name);
    // A request with no tools asks for a title.
    const reply =
      tools.length > 0 ? await this.script(this.record(body, tools)) : { text: "Title" };
    if (reply.error) {
      const error = { type: "invalid_request_error", message: reply.error };
      response.writeHead(400, { "content-type": "application/json" });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    const shell = tools.find((name) => SHELLS[name]);
    const waits = shell === "exec_command" && { yield_time_ms: 30_000 };
    const input = reply.input ?? { [SHELLS[shell]]: reply.run, ...waits };
    const call = (reply.run ?? reply.tool) && {
      name: reply.tool ?? shell,
      arguments: JSON.stringify(input),
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of stream({ id: `call_${crypto.randomUUID()}`, text: reply.text, call })) {
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  }

  record(body, tools) {
    const items = itemsOf(body);
    const last = items.findLastIndex((item) => "prompt" in item);
    const turn = {
      prompt: items[last]?.prompt ?? "",
      results: items.slice(last + 1).map(({ result }) => result),
      prompts: items.flatMap(({ prompt }) => prompt ?? []),
      tools,
      body,
    };
    this.turns.push(turn);
    return turn;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }
}
