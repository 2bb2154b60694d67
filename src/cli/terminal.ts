import { fstatSync, statSync } from "node:fs";
import type { Feedback } from "../flows/context.ts";
import type { MuError } from "../model/errors.ts";
import { oneLine, printable, printableJson } from "../model/text.ts";
import { writeAll } from "../system/stdio.ts";
import type { Frame, Lines } from "../verbs/define.ts";
import { errorLines, flatten } from "../verbs/views/layout.ts";
import { fit } from "./fit.ts";

const [STDOUT, STDERR] = [1, 2];
const CLEAR_LINE = "\r\x1b[K";
const CLEAR_SCREEN = "\x1b[H\x1b[2J";

/** All that the command line prints goes through here, where control characters are disarmed. */
export class Terminal implements Feedback {
  readonly hasStdin = true;
  private showsProgress = false;
  private onScreen: Frame | undefined;

  constructor(readonly json: boolean) {}

  show({ json, text }: Frame): void {
    if (!this.write(STDOUT, this.json ? jsonLine(json) : render(STDOUT, text))) process.exit();
  }

  /** Shows one update of a verb that keeps running. */
  async update(frame: Frame): Promise<void> {
    if (this.json || !frame.replaces) return this.show(frame);
    if (!isTerminal(STDOUT)) return this.show({ ...frame, text: await fit(frame.text) });
    if (!this.onScreen) process.stdout.on("resize", () => this.draw());
    this.onScreen = frame;
    await this.draw();
  }

  private async draw(): Promise<void> {
    const { columns, rows } = process.stdout;
    // The cursor rests on the last row.
    const lines = await fit(this.onScreen?.text, columns || undefined, rows ? rows - 1 : undefined);
    if (!this.write(STDOUT, CLEAR_SCREEN + render(STDOUT, lines))) process.exit();
  }

  showError(error: MuError): void {
    this.write(STDERR, this.json ? jsonLine(error) : render(STDERR, errorLines(error)));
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

/** `tty.isatty` would load the network modules, which cost a read a tenth of its time. */
function isTerminal(fd: number): boolean {
  const output = fstatSync(fd);
  if (!output.isCharacterDevice() || process.env.TERM === "dumb") return false;
  return output.rdev !== statSync("/dev/null").rdev;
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
