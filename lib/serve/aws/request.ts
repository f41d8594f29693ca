import type { IncomingMessage } from "node:http";
import { AwsError } from "./reply.ts";

export interface AwsRequest {
  method: string;
  rawPath: string;
  /** Decoded but not normalised: in a key, `..` and `//` mean nothing. */
  path: string;
  query: Map<string, string>;
  /** By lower-case name. */
  headers: Map<string, string>;
  /** Asks a client that sent `Expect: 100-continue` for the body, so call it only for a request that is accepted. */
  body(): AsyncIterable<Buffer>;
}

export function parseRequest(message: IncomingMessage, sendContinue: () => void): AwsRequest {
  const url = message.url ?? "/";
  const mark = url.includes("?") ? url.indexOf("?") : url.length;
  const rawPath = url.slice(0, mark);
  if (!rawPath.startsWith("/")) throw new AwsError(400, "InvalidURI", "The path must start with a slash");
  const headers = new Map<string, string>();
  for (const [name, values] of Object.entries(message.headersDistinct)) headers.set(name, values?.join(",") ?? "");
  return {
    method: message.method ?? "GET",
    rawPath,
    path: percentDecode(rawPath),
    query: parseQuery(url.slice(mark + 1)),
    headers,
    body() {
      sendContinue();
      // A refusal halfway through the body still needs the socket for its answer.
      return message.iterator({ destroyOnReturn: false });
    },
  };
}

function parseQuery(text: string): Map<string, string> {
  const query = new Map<string, string>();
  for (const pair of text.split("&").filter(Boolean)) {
    const [rawName = "", ...value] = pair.replaceAll("+", " ").split("=");
    const name = percentDecode(rawName);
    if (query.has(name)) throw new AwsError(400, "InvalidArgument", `The parameter ${name} is given twice`);
    query.set(name, percentDecode(value.join("=")));
  }
  return query;
}

export function percentDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new AwsError(400, "InvalidURI", "The address is not percent-encoded UTF-8");
  }
}

/** Leaves only the characters that RFC 3986 calls unreserved. */
export function percentEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function encodePath(path: string): string {
  return percentEncode(path).replaceAll("%2F", "/");
}

export async function readAll(body: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw new AwsError(400, "MaxMessageLengthExceeded", `The body is over ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
