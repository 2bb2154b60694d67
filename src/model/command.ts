/** A command that a user can run as printed, and what it is for. */
export interface Step {
  intent: string;
  command: string;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function shellStep(intent: string, ...words: string[]): Step {
  return { intent, command: words.map(shellQuote).join(" ") };
}

/** A `git mu` step. `verb` may be several words; each of `args` stays one. */
export function step(intent: string, verb: string, ...args: string[]): Step {
  return shellStep(intent, "git", "mu", ...verb.split(" "), ...args);
}
