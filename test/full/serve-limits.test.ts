import { Readable } from "node:stream";
import { HeadObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { expect, it, onTestFinished } from "vitest";
import { send, sign } from "../serve/raw-request.ts";
import { folderWith } from "../support/cli.ts";
import { spawnService } from "../support/service.ts";

const MIB = 1024 * 1024;

it("takes a body larger than its heap of 128 MB, and refuses the worst bodies within its limits", async () => {
  const service = await spawnService(folderWith(), [], { nodeFlags: ["--max-old-space-size=128"] });
  onTestFinished(() => service.stop("SIGKILL"));
  const store = { endpoint: service.connection.s3Endpoint, credentials: service.connection };
  const filled = (unit) => unit.repeat(Math.floor((4 * MIB - 200) / unit.length));
  const names = Array.from({ length: 400_000 }, (_, n) => `a${n.toString(36)}`);
  const bodies = [
    ...["<Key>k</Key>", "<Key>", "<a/>", "<a>", "<", "<!--", "&#1;", "x"].map(
      (unit) => `<Delete>${filled(unit)}</Delete>`,
    ),
    `<Delete><Key>${filled("&#1;")}</Key></Delete>`,
    `<Delete ${names.map((name) => `${name}=""`).join(" ")}/>`,
    `<Delete>${names.map((name) => `<${name}/>`).join("")}</Delete>`,
  ];
  for (const body of bodies) {
    const { code } = await send(sign(store, { method: "POST", path: "/jobtrail", query: "delete=", body }));
    expect(code, body.slice(0, 20)).toBe("MalformedXML");
  }

  const object = { Bucket: "jobtrail", Key: "logs/h/core" };
  const Body = Readable.from(Array(200).fill(Buffer.alloc(MIB)));
  await service.s3.send(new PutObjectCommand({ ...object, Body, ContentLength: 200 * MIB }));
  expect((await service.s3.send(new HeadObjectCommand(object))).ContentLength).toBe(200 * MIB);
  await service.caughtUp();
  expect(await service.all("/v1/files", "files")).toMatchObject([{ path: "core", status: "unknown" }]);
});
