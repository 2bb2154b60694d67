// What a pane shows, for the moments at which a CLI fires no event.

/** A chosen item in a list, or the keys under one. */
const MENU = /^\W*[❯›→>] *(\d\. +)?(Yes|No|Trust|Review|Continue|Allow)\b/im;
const MENU_KEYS = /\b(enter|esc(ape)?)\b[^\n]{0,12}\b(confirm|select|continue|cancel)\b/i;
const QUESTION = /(\by\/n\b|\byes\/no\b|do you trust\b[^\n]*\?)\W*$/i;

const lastLines = (screen: string, count: number) =>
  screen.split("\n").filter(Boolean).slice(-count).join("\n");

/** The screen ends in a question that Enter would answer. */
export function showsDialog(screen: string): boolean {
  const isMenu = MENU_KEYS.test(lastLines(screen, 3));
  const asksTrust = /\btrust\b/i.test(lastLines(screen, 8)) && MENU.test(lastLines(screen, 4));
  return isMenu || asksTrust || QUESTION.test(lastLines(screen, 1));
}

/** A shell with no script to run, which would take a prompt for commands. */
export const isBareShell = (command: string): boolean =>
  /^(exec +)?-?(\S*\/)?(ba|z|da|k|fi|a|c|tc)?sh( +(-[ilsf]+|--\S+))*$/.test(command);

/** The text in a CLI's input box. Undefined if it shows none, as at a dialog. */
export function inputBox(cli: string, screen: string): string | undefined {
  if (cli === "claude") {
    const box = [...screen.matchAll(/^─{3}.*\n❯(.*(?:\n(?!─{3}).*)*)\n─{3}/gm)].at(-1)?.[1];
    return box?.trim();
  }
  const box = [...screen.matchAll(/^›(.*(?:\n {2}.*)*)/gm)].at(-1)?.[1];
  if (box === undefined || /^ \d\. /.test(box) || MENU_KEYS.test(lastLines(screen, 2)))
    return undefined;
  return box.trim().startsWith("Ask Codex to do anything") ? "" : box.trim();
}
