/** The last lines of a command's output, to quote in an error or a note. */
export function lastLines(output: string, count = 30): string {
  return output.trimEnd().split("\n").slice(-count).join("\n").slice(-8000);
}
