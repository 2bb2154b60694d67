import { failure } from "../model/errors.ts";

export interface TreeEntry {
  mode: string;
  oid: string;
}

export type Tree = Map<string, TreeEntry>;

export const FILE_MODE = "100644";
export const TREE_MODE = "40000";

// Both directions go through one string, as a Buffer call for each entry costs a write 2 ms.

export function parseTree(content: Buffer, oidBytes: number): Tree {
  const [text, hex] = [content.toString("latin1"), content.toString("hex")];
  const tree: Tree = new Map();
  for (let start = 0; start < text.length; ) {
    const space = text.indexOf(" ", start);
    const oidStart = text.indexOf("\0", space) + 1;
    if (space < 0 || oidStart === 0) throw failure("malformed", "A tree object is cut short.");
    tree.set(text.slice(space + 1, oidStart - 1), {
      mode: text.slice(start, space),
      oid: hex.slice(oidStart * 2, (oidStart + oidBytes) * 2),
    });
    start = oidStart + oidBytes;
  }
  return tree;
}

export function serializeTree(tree: Tree): Buffer {
  // Git sorts a folder as if its name ended in a slash.
  const keys: string[] = [];
  let oids = "";
  for (const [name, { mode }] of tree) keys.push(mode === TREE_MODE ? `${name}/` : name);
  const heads = keys.sort().map((key) => {
    const name = key.endsWith("/") ? key.slice(0, -1) : key;
    const { mode, oid } = tree.get(name) as TreeEntry;
    oids += oid;
    return `${mode} ${name}\0`;
  });
  const raw = Buffer.from(oids, "hex").toString("latin1");
  const width = raw.length / heads.length;
  const entries = heads.map((head, i) => head + raw.slice(i * width, (i + 1) * width));
  return Buffer.from(entries.join(""), "latin1");
}

/** The names whose entries differ between two trees. */
export function changedNames(before: Tree, after: Tree): string[] {
  const names: string[] = [];
  before.forEach(({ oid }, name) => {
    if (after.get(name)?.oid !== oid) names.push(name);
  });
  after.forEach((_, name) => {
    if (!before.has(name)) names.push(name);
  });
  return names;
}
