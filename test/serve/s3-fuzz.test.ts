import { once } from "node:events";
import { connect } from "node:net";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { send, sign, signChunked } from "./raw-request.ts";

const RUNS = {
  numRuns: Number(process.env.JOBTRAIL_FUZZ_RUNS ?? 500),
  seed: Number(process.env.JOBTRAIL_FUZZ_SEED ?? 1),
};
const failures = [];
const backing = await startBacking({ log: { error: (_message, { error }) => failures.push(error) } });
afterAll(() => backing.stop());

const path = "/jobtrail/logs/h/job.log";
const witness = { method: "GET", path: "/jobtrail/witness" };
await send(sign(backing, { ...witness, method: "PUT", body: "untouched" }));

async function samples() {
  const { text } = await send(sign(backing, { method: "POST", path, query: "uploads=" }));
  const upload = `uploadId=${/<UploadId>(.*?)</.exec(text)[1]}`;
  const copy = { "x-amz-copy-source": "jobtrail/witness", "x-amz-copy-source-if-none-match": '"0"' };
  const streamed = {
    "x-amz-content-sha256": "STREAMING-UNSIGNED-PAYLOAD-TRAILER",
    "x-amz-trailer": "x-amz-checksum-crc32",
    "x-amz-decoded-content-length": "9",
  };
  const part = "<Part><PartNumber>1</PartNumber><ETag>&quot;9dd4e461268c8034f5c8564e155c67a6&#34;</ETag></Part>";
  return [
    { method: "PUT", body: "text", headers: { "x-amz-meta-mtime": "1", "if-none-match": "*" } },
    { method: "PUT", headers: streamed, body: "5\r\n12345\r\n4\r\n6789\r\n0\r\nx-amz-checksum-crc32:y/Q5Jg==\r\n\r\n" },
    { method: "PUT", headers: copy },
    { method: "PUT", query: `partNumber=1&${upload}`, body: "x" },
    { method: "PUT", query: `partNumber=2&${upload}`, headers: { ...copy, "x-amz-copy-source-range": "bytes=1-3" } },
    { method: "POST", query: upload, body: `<CompleteMultipartUpload>${part}</CompleteMultipartUpload>` },
    {
      method: "POST",
      path: "/jobtrail",
      query: "delete=",
      body: "<Delete><Object><Key>a&#xe9;</Key></Object></Delete>",
    },
    { ...witness, headers: { range: "bytes=2-5", "if-modified-since": "Thu, 01 Jan 2015 00:00:00 GMT" } },
    {
      method: "GET",
      path: "/jobtrail",
      query: "continuation-token=YQ&delimiter=%2F&encoding-type=url&list-type=2&max-keys=2&prefix=l",
    },
  ].map((sample) => ({ path, query: "", body: "", headers: {}, ...sample }));
}

const SPLICES = [
  "",
  "-1",
  "0",
  "9".repeat(30),
  "ffffffffffff",
  "%",
  "%00",
  "%ED%A0%80",
  "../",
  "__proto__",
  "&#xd800;",
];
const splice = fc.oneof(fc.constantFrom(...SPLICES, "&#9999999;", "<", "<!--", "=", "&", ";", ":"), fc.string());
const edit = fc.record({ field: fc.nat(), at: fc.nat(), drop: fc.nat(12), splice });
const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
const edited = (text, { at, drop, splice }) => {
  const start = at % (text.length + 1);
  return text.slice(0, start) + splice + text.slice(start + drop);
};

async function expectUnharmed() {
  expect(failures).toEqual([]);
  expect((await send(sign(backing, witness))).text).toBe("untouched");
}

it("answers well-signed nonsense with a refusal, never a failure of its own", async () => {
  const statuses = new Set();
  const property = fc.asyncProperty(fc.nat(), edits, async (choice, changes) => {
    const all = await samples();
    const request = all[choice % all.length];
    for (const change of changes) {
      const fields = [
        [request, "query"],
        [request, "body"],
        ...Object.keys(request.headers).map((name) => [request.headers, name]),
      ];
      const [holder, name] = fields[change.field % fields.length];
      holder[name] = edited(holder[name], change);
    }
    const { status } = await send(sign(backing, { ...request, query: request.query.replaceAll(" ", "%20") }));
    statuses.add(status);
    await send(sign(backing, { method: "DELETE", path, query: all[5].query.replace(/[^\w=-]/g, "") }));
    expect(status).not.toBe(500);
  });
  await fc.assert(property, RUNS);
  expect([...statuses]).toEqual(expect.arrayContaining([200, 206, 400, 403, 404, 501]));
  await expectUnharmed();
});

it("survives damage anywhere in a request, and never stores a damaged body", async () => {
  const path = "/jobtrail/damaged";
  const { headers, body } = signChunked(backing, path, ["12345", "6789"], ["x-amz-checksum-crc32", "y/Q5Jg=="]);
  const lines = Object.entries({ ...headers, "content-length": body.length }).map((pair) => pair.join(": "));
  const wire = [`PUT ${path} HTTP/1.1`, ...lines, "", body].join("\r\n");
  expect((await send({ endpoint: backing.endpoint, method: "PUT", path, headers, body })).status).toBe(200);
  const { hostname, port } = new URL(backing.endpoint);
  const property = fc.asyncProperty(edits, async (changes) => {
    const socket = connect(Number(port), hostname).end(changes.reduce(edited, wire)).resume();
    await once(socket, "close").catch(() => {});
    expect((await send(sign(backing, { method: "GET", path }))).text).toBe("123456789");
  });
  await fc.assert(property, RUNS);
  await expectUnharmed();
});
