import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Settings } from "../config/settings.ts";
import type { Repository } from "../git/repository.ts";
import { childProcess } from "../git/run.ts";
import { failure, usageError } from "../model/errors.ts";
import type { GateRecord } from "../model/gate.ts";
import { encode } from "../store/cbor.ts";
import { readText } from "../system/files.ts";

/** Keeps a signature that was made for anything else from counting here. */
const NAMESPACE = "git-mu-gate";

function pathSetting(repo: Repository, settings: Settings, key: string): string | undefined {
  const path = settings.get(key)?.replace(/^~(?=\/)/, () => repo.env.HOME ?? homedir());
  return path && resolve(repo.cwd, path);
}

function sshKeygen({ env }: Repository, args: string[], input?: Uint8Array) {
  const result = childProcess().spawnSync("ssh-keygen", ["-Y", ...args], {
    env,
    input,
    encoding: "utf8",
  });
  if (result.status === null)
    throw failure("no_ssh_keygen", "Signed gate records need ssh-keygen.");
  return result;
}

/** Signs with `mu.signingKey`, if that is set. */
export function signed(repo: Repository, settings: Settings, record: GateRecord): GateRecord {
  const key = pathSetting(repo, settings, "mu.signingkey");
  if (!key) return record;
  const { status, stdout, stderr } = sshKeygen(
    repo,
    ["sign", "-n", NAMESPACE, "-f", key],
    encode(record),
  );
  if (status === 0) return { ...record, signature: stdout };
  throw usageError("bad_setting", `Cannot sign with mu.signingKey (${key}): ${stderr.trim()}`);
}

/** The records that a key in `mu.allowedSigners` signed. */
export function fromAllowedSigners(
  repo: Repository,
  settings: Settings,
  records: GateRecord[],
): GateRecord[] {
  const signers = pathSetting(repo, settings, "mu.allowedsigners") ?? "";
  const listed = readText(signers);
  if (listed === undefined) {
    throw usageError("bad_setting", `mu.allowedSigners names ${signers}, which is not a file.`);
  }
  const folder = mkdtempSync(join(tmpdir(), "git-mu-"));
  const [signersFile, signatureFile] = [join(folder, "signers"), join(folder, "signature")];
  const files = ["-f", signersFile, "-s", signatureFile];
  try {
    // ssh-keygen cannot read a file as some editors save it.
    writeFileSync(signersFile, listed.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"));
    return records.filter(({ signature, ...rest }) => {
      if (!signature) return false;
      writeFileSync(signatureFile, signature);
      const principals = sshKeygen(repo, ["find-principals", ...files]).stdout.split("\n");
      return principals.some(
        (name) =>
          name &&
          sshKeygen(repo, ["verify", "-n", NAMESPACE, "-I", name, ...files], encode(rest))
            .status === 0,
      );
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
