import { fstatSync } from "node:fs";
import type { Feedback } from "../flows/context.ts";
import type { MuError } from "../model/errors.ts";
import { oneLine, printable, printableJson } from "../model/text.ts";
import { writeAll } from "../system/stdio.ts";
import type { Frame, Lines } from "../verbs/define.ts";
import { flatten, nextLine } from "../verbs/views/layout.ts";

const [STDOUT, STDERR] = [1, 2];
const CLEAR_LINE = "\r\x1b[K";
const CLEAR_SCREEN = "\x1b[H\x1b[2J";

/** All that the command line prints goes through here, where control characters are disarmed. */
export class Terminal implements Feedback {
  readonly hasStdin = true;
  private showsProgress = false;

  constructor(readonly json: boolean) {}

  show({ json, text, replaces }: Frame): void {
    const clear = replaces && !this.json && isTerminal(STDOUT) ? CLEAR_SCREEN : "";
    const output = this.json ? jsonLine(json) : clear + render(STDOUT, text);
    if (!this.write(STDOUT, output)) process.exit();
  }

  showError(error: MuError): void {
    const lines = [`error: ${error.message}`, error.nextSteps.map(nextLine)];
    this.write(STDERR, this.json ? jsonLine(error) : render(STDERR, lines));
  }

  warn(message: string): void {
    this.write(STDERR, render(STDERR, `warning: ${message}`));
  }

  progress(message: string): void {
    if (!isTerminal(STDERR)) return;
    this.write(STDERR, printable(oneLine(message, (process.stderr.columns || 80) - 1)));
    this.showsProgress = true;
  }

  private write(fd: number, text: string): boolean {
    if (this.showsProgress) writeAll(STDERR, CLEAR_LINE);
    this.showsProgress = false;
    return writeAll(fd, text);
  }
}

function isTerminal(fd: number): boolean {
  if (!fstatSync(fd).isCharacterDevice() || process.env.TERM === "dumb") return false;
  return process.getBuiltinModule("node:tty").isatty(fd);
}

const COLOURS: Record<string, number> = { "error:": 31, "warning:": 33, "Next:": 36 };

function render(fd: number, lines: Lines): string {
  const text = printable(
    flatten(lines)
      .map((line) => `${line}\n`)
      .join(""),
  );
  const labels = /^(error|warning|Next):/gm;
  if (!text.match(labels) || process.env.NO_COLOR || !isTerminal(fd)) return text;
  return text.replace(labels, (label) => `\x1b[${COLOURS[label]}m${label}\x1b[0m`);
}

const jsonLine = (value: unknown) => `${printableJson(value)}\n`;
