import { gunzipSync } from "node:zlib";
import { expect, it, onTestFinished } from "vitest";
import { startBacking } from "../../lib/serve/backing.ts";
import { createApi } from "../../lib/service/api/app.ts";

it("compresses a large open route for clients that accept it, and does not send it twice", async () => {
  const { services, stop } = await startBacking();
  onTestFinished(stop);
  const api = createApi(services);
  const get = (headers) => api.request("/v1/openapi.json", { headers });
  const plain = await get({ "accept-encoding": "gzip;q=0" });
  const packed = await get({ "accept-encoding": "gzip, br" });
  expect(packed.headers.get("content-encoding")).toBe("gzip");
  expect(gunzipSync(await packed.arrayBuffer()).toString()).toBe(await plain.text());
  expect((await get({ "if-none-match": packed.headers.get("etag") })).status).toBe(304);
});
