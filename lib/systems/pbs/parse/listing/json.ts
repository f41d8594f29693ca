import { decodeText } from "../../../../parse/text.ts";
import { linesOf } from "../text.ts";
import { epoch, fromText } from "../values.ts";
import {
  type Entry,
  type Listing,
  newEntry,
  type OnEntry,
  type Span,
  setAttribute,
  UNREAD_ATTRIBUTE,
} from "./listing.ts";

/** Parsed JSON takes many times its size. A larger file is read line by line, which needs the layout that PBS prints. */
const MAX_PARSED_BYTES = 4 * 1024 * 1024;
const MAX_LIST_ITEMS = 100_000;
const MEMBER = /^([ \t]*)"([^"]*)":[ \t]*/;
const MOVED_JOB = /^[ \t]+"job_state":\s*"M"/m;

type Members = Record<string, unknown>;

function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.filter((item) => typeof item !== "object").join(",");
  return typeof value === "object" ? "" : String(value);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function readParsed(top: Members, collection: string, offset: number, onEntry: OnEntry): Listing {
  const entries = top[collection];
  for (const [name, members] of Object.entries(isObject(entries) ? entries : {})) {
    const entry = newEntry(name, offset);
    for (const [key, value] of Object.entries(isObject(members) ? members : {})) {
      if (key === UNREAD_ATTRIBUTE) continue;
      if (!isObject(value)) setAttribute(entry, key, textOf(value));
      else for (const [inner, item] of Object.entries(value)) setAttribute(entry, `${key}.${inner}`, textOf(item));
    }
    onEntry(entry);
  }
  const server = typeof top.pbs_server === "string" ? top.pbs_server : undefined;
  return { timestamp: fromText(epoch, textOf(top.timestamp)), server, complete: true };
}

function scalarOf(text: string): string {
  const value = text.endsWith(",") ? text.slice(0, -1) : text;
  // OpenPBS prints a list on one line.
  if (value.startsWith("[")) return textOf(parsed(value) ?? value.replace(/^\[|"|\]$/g, ""));
  if (!value.startsWith('"')) return value;
  const unescaped = value.includes("\\") ? parsed(value) : undefined;
  return typeof unescaped === "string" ? unescaped : value.slice(1, value.endsWith('"') ? -1 : undefined);
}

/** PBS Pro often prints invalid JSON (`005`, bare quotes, raw newlines), but always one member a line, indented. */
function readByLines({ bytes, from }: Span, collection: string, onEntry: OnEntry): Listing {
  const listing: Listing = { complete: false };
  let collectionDepth: number | undefined;
  let entryDepth: number | undefined;
  let entry: Entry | undefined;
  let parent = UNREAD_ATTRIBUTE;
  let list: { key: string; items: string[] } | undefined;
  let isClosed = false;

  for (const [line, offset] of linesOf(bytes, from)) {
    const member = MEMBER.exec(line);
    if (!member) {
      const text = line.trim();
      if (list && list.items.length < MAX_LIST_ITEMS && text.startsWith('"')) list.items.push(scalarOf(text));
      else if (list && entry) {
        setAttribute(entry, list.key, list.items.join(","));
        list = undefined;
      }
      // A shell function in a value can have a lone `}` too, but not after one at the collection's depth.
      if (text === "}" && line.indexOf("}") === collectionDepth) isClosed = true;
      if (line.trimEnd() === "}" && (isClosed || collectionDepth === undefined)) listing.complete = true;
      continue;
    }
    const [depth, key, value] = [member[1]?.length ?? 0, member[2] ?? "", line.slice(member[0].length).trimEnd()];
    isClosed = listing.complete = false;
    if (collectionDepth === undefined) {
      if (key === collection) collectionDepth = depth;
      // A number that is cut short has no comma after it.
      if (key === "timestamp" && value.endsWith(",")) listing.timestamp = fromText(epoch, scalarOf(value));
      if (key === "pbs_server") listing.server = scalarOf(value);
    } else if (value === "{" && depth === (entryDepth ?? depth)) {
      if (entry) onEntry(entry);
      [entry, entryDepth, parent] = [newEntry(key, offset), depth, UNREAD_ATTRIBUTE];
    } else if (entry && entryDepth !== undefined && depth > entryDepth) {
      if (depth > 2 * entryDepth - collectionDepth) {
        if (parent !== UNREAD_ATTRIBUTE) setAttribute(entry, `${parent}.${key}`, scalarOf(value));
      } else if (value === "{") parent = key;
      else if (value === "[") list = { key, items: [] };
      else if (key !== UNREAD_ATTRIBUTE) setAttribute(entry, key, scalarOf(value));
    }
  }
  if (entry) onEntry(entry);
  return listing;
}

/** `qstat -f -F json` has its entries under `Jobs`, and `pbsnodes -a -F json` under `nodes`. */
export function readJson(span: Span, collection: "Jobs" | "nodes", onEntry: OnEntry): Listing {
  const { bytes, from } = span;
  const text = bytes.length <= MAX_PARSED_BYTES ? decodeText(bytes, from, bytes.lastIndexOf("}") + 1) : "";
  // Two servers list a moved job under one key, of which JSON.parse would keep only the last.
  const top = MOVED_JOB.test(text) ? undefined : parsed(text);
  return isObject(top) ? readParsed(top, collection, from, onEntry) : readByLines(span, collection, onEntry);
}
