import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { folderWith, jobtrail } from "../support/cli.ts";

it("reaches an HTTPS endpoint through HTTPS_PROXY, unless NO_PROXY names it", async () => {
  const tunnels: string[] = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnels.push(url);
    socket.end("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
  });
  await new Promise<void>((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${proxy.address().port}`;
  const env = {
    AWS_ENDPOINT_URL: `https://${address}`,
    AWS_ACCESS_KEY_ID: "dummy",
    AWS_SECRET_ACCESS_KEY: "dummy",
    AWS_MAX_ATTEMPTS: "1",
    https_proxy: "",
    no_proxy: "",
    HTTPS_PROXY: `http://${address}`,
  };
  const sync = (NO_PROXY: string) =>
    jobtrail(["sync", folderWith(), "--host", "a", "--bucket", "logs", "--state", folderWith()], {
      env: { ...env, NO_PROXY },
    });
  expect(await sync("127.0.0.1")).toMatchObject({ code: 3 });
  expect(tunnels).toEqual([]);
  expect(await sync("")).toMatchObject({ code: 3, stderr: expect.stringContaining("403") });
  expect(tunnels).toEqual([address]);
});
