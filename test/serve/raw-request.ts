import { createHash, createHmac } from "node:crypto";
import { request as httpRequest } from "node:http";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
const stamp = (date) => date.toISOString().replace(/[-:]|\.\d+/g, "");

/**
 * Signs requests that no client at hand would send. The contract suite sends them to MinIO too, which shows that this
 * signer and our endpoint do not merely share a mistake. `query` must be in canonical form.
 */
export function sign({ endpoint, credentials }, { method, path, query = "", headers = {}, body = "", ...options }) {
  const { date = new Date(), expires, service = "s3" } = options;
  const time = stamp(date);
  const scope = `${time.slice(0, 8)}/us-east-1/${service}/aws4_request`;
  const key = scope.split("/").reduce(hmac, `AWS4${credentials.secretAccessKey}`);
  const signLines = (kind, ...lines) =>
    hmac(key, [`AWS4-HMAC-SHA256${kind}`, time, scope, ...lines].join("\n")).toString("hex");
  const credential = `${credentials.accessKeyId}/${scope}`;
  const signed = {
    host: new URL(endpoint).host,
    ...(!expires && { "x-amz-date": time, "x-amz-content-sha256": sha256(body) }),
    ...headers,
  };
  const names = Object.keys(signed).sort();
  if (expires) {
    const fields = { Algorithm: "AWS4-HMAC-SHA256", Credential: credential, Date: time, Expires: expires };
    query = Object.entries({ ...fields, SignedHeaders: names.join(";") })
      .map(([name, value]) => `X-Amz-${name}=${encodeURIComponent(value)}`)
      .join("&");
  }
  const lines = names.map((name) => `${name}:${String(signed[name]).trim().replace(/ +/g, " ")}\n`).join("");
  const payload = signed["x-amz-content-sha256"] ?? "UNSIGNED-PAYLOAD";
  const signature = signLines("", sha256([method, path, query, lines, names.join(";"), payload].join("\n")));
  if (expires) query += `&X-Amz-Signature=${signature}`;
  else {
    signed.authorization = `AWS4-HMAC-SHA256 Credential=${credential}, SignedHeaders=${names.join(";")}, Signature=${signature}`;
  }
  return { endpoint, method, path: query ? `${path}?${query}` : path, headers: signed, body, signature, signLines };
}

/** A PUT whose chunks, and trailer if it has one, are each signed. */
export function signChunked(store, path, chunks: string[], trailer?: [name: string, value: string]) {
  const headers = {
    "content-encoding": "aws-chunked",
    "x-amz-content-sha256": `STREAMING-AWS4-HMAC-SHA256-PAYLOAD${trailer ? "-TRAILER" : ""}`,
    "x-amz-decoded-content-length": chunks.join("").length,
    ...(trailer && { "x-amz-trailer": trailer[0] }),
  };
  const request = sign(store, { method: "PUT", path, headers });
  let { signature } = request;
  for (const chunk of [...chunks, ""]) {
    signature = request.signLines("-PAYLOAD", signature, sha256(""), sha256(chunk));
    request.body += `${chunk.length.toString(16)};chunk-signature=${signature}\r\n${chunk && `${chunk}\r\n`}`;
  }
  if (trailer) {
    const line = trailer.join(":");
    request.body += `${line}\r\nx-amz-trailer-signature:${request.signLines("-TRAILER", signature, sha256(`${line}\n`))}\r\n`;
  }
  request.body += "\r\n";
  return request;
}

export function send({ endpoint, method, path, headers, body }) {
  return new Promise<{ status: number; code?: string; text: string; continued: boolean }>((resolve, reject) => {
    let continued = false;
    const length = { "content-length": Buffer.byteLength(body) };
    const request = httpRequest(endpoint, { method, path, headers: { ...length, ...headers }, agent: false });
    request.on("error", reject).on("response", async (response) => {
      const text = Buffer.concat(await response.toArray().catch(() => [])).toString();
      request.destroy();
      resolve({ status: response.statusCode, code: /<Code>(\w+)</.exec(text)?.[1], text, continued });
    });
    request.on("continue", () => {
      continued = true;
      request.end(body);
    });
    if (!headers.expect) request.end(body);
  });
}
