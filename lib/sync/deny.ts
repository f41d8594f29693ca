import { basename, posix, sep } from "node:path";
import { unpackedName } from "../parse/decode.ts";

const FOLDERS = new Set([".aws", ".git", ".globus", ".gnupg", ".ssh", "passwords.d", "tokens.d"]);

const CREDENTIALS = [
  /^(x509up|bt_u\d|vt_u\d|krb5cc|id_(rsa|dsa|ecdsa|ed25519))/i,
  /^(\.env(\..*)?|\.netrc|\.s3cfg|\.requestcache|credentials(\.conf)?|connection\.json|proxy)$/i,
  /\.(pem|key|p12|pfx|crt|keytab|proxy|token|cred|use|top)$/i,
];
const DATA = /\.(root|h5|hdf5|parquet|npy|npz|pkl|fits|lhe|hepmc|db|sqlite|zip|sif|so|o|a|exe|pyc)$/i;
const SOURCE = /\.(sh|bash|csh|py|pl|c|cc|cpp|h|js|ts|ipynb|md|rst|html)$/i;

const PROGRAM_MARKS = ["7f454c46", "cffaedfe", "cafebabe"];

/** Where a sync keeps what its status commands print, which is within the mirror of a home folder. */
const COMMAND_OUTPUTS = /^sync-[0-9a-f]{16}\.output$/;

export function isDeniedFolder(name: string): boolean {
  return FOLDERS.has(name) || COMMAND_OUTPUTS.test(name);
}

/** Judges where a link leads. One into `.git` is how git-annex keeps any file. */
export function isCredentialPath(real: string): boolean {
  const isInSecretFolder = real.split(sep).some((name) => name !== ".git" && FOLDERS.has(name));
  return isInSecretFolder || CREDENTIALS.some((pattern) => pattern.test(basename(real)));
}

/** Why a file with this name is never sent, whatever it holds; else null. */
export function denialByName(path: string): string | null {
  const name = unpackedName(posix.basename(path));
  if (CREDENTIALS.some((pattern) => pattern.test(name))) return "named like a credential";
  if (DATA.test(name)) return "named like data or a program";
  return SOURCE.test(name) ? "named like source code or a document" : null;
}

/** Why a file that starts so is never sent, even if it quotes a log; else null. */
export function denialByContent(head: Buffer): string | null {
  if (PROGRAM_MARKS.includes(head.toString("hex", 0, 4))) return "a program";
  const firstLine = head.toString("latin1", 0, 200).split("\n")[0] ?? "";
  if (/^#! ?\//.test(firstLine) && !firstLine.includes("condor_submit")) return "a script";
  return /^-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/m.test(head.toString("latin1")) ? "holds a private key" : null;
}
