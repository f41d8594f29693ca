import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createAuthorizer } from "../../../lib/service/access/authorizer.ts";
import { createToken, revokeToken } from "../../../lib/service/store/tokens.ts";
import { folderWith, jobtrail } from "../../support/cli.ts";
import { execute, logText, submit, T0 } from "../../support/condor-log.ts";
import { crabLog, FAILED } from "../../support/crab.ts";
import { folderService, jobLog } from "../../support/folder-service.ts";
import { startIssuer } from "../../support/issuer.ts";
import { dataPaths } from "../../support/route-samples.ts";
import { clientOf, spawnService, startService } from "../../support/service.ts";

describe("every data route", () => {
  async function serviceWithTokens() {
    const service = await startService();
    onTestFinished(service.stop);
    const now = Math.floor(Date.now() / 1000);
    const make = (wanted) =>
      createToken(service.services, { name: "test", hosts: null, created: now, expires: null, ...wanted });
    const revoked = await make({});
    await revokeToken(service.services, revoked.token.id, now);
    const good = service.connection.token;
    const bad = {
      none: null,
      revoked: revoked.secret,
      expired: (await make({ expires: now - 1 })).secret,
      "wrong secret": good.slice(0, -1) + (good.endsWith("A") ? "B" : "A"),
    };
    return { service, bad, beta: (await make({ hosts: ["beta"] })).secret };
  }

  it("refuses no token, a revoked one, an expired one and a wrong secret, as the authorizer does", async () => {
    const { service, bad } = await serviceWithTokens();
    const authorize = (token) =>
      createAuthorizer(service.services, {})({ headers: token ? { authorization: `Bearer ${token}` } : {} });
    expect(await authorize(service.connection.token)).toMatchObject({ isAuthorized: true });
    for (const [what, token] of Object.entries(bad)) {
      expect(await authorize(token), what).toEqual({ isAuthorized: false });
      for (const path of dataPaths()) expect((await service.request(path, token)).status, `${what} ${path}`).toBe(401);
    }
  });

  it("refuses another host's token, whose answers do not depend on that host", async () => {
    const { service, beta } = await serviceWithTokens();
    const paths = dataPaths({ id: "7.0", tick: "2", name: "ttbar" });
    const answers = async (token) => {
      const all = [];
      // Whatever is a time of day may have moved on between two calls.
      for (const path of paths)
        all.push(
          `${path} ${await (await service.request(path, token)).text()}`.replace(
            /\b1\d{9}(\.\d+)?\b|(_seconds\S*) [\d.]+/g,
            "$2",
          ),
        );
      return all;
    };
    await service.upload("beta", "job.log", jobLog("1.0"));
    await service.caughtUp();
    const [before, beforeForAll] = [await answers(beta), await answers(undefined)];

    await service.upload("alpha", "job.log", logText([submit("7.0", T0), execute("7.0", T0 + 5, { site: "Secret" })]));
    await service.upload("alpha", "crab_ttbar/crab.log", crabLog([FAILED]));
    await service.caughtUp();
    expect(await answers(undefined)).not.toEqual(beforeForAll);
    expect(await answers(beta)).toEqual(before);
    for (const path of paths) expect((await service.request(`${path}?host=alpha`, beta)).status, path).toBe(403);
  });
});

it("creates, lists and revokes tokens", async () => {
  const { admin, adminJson, request } = await folderService();
  const made = await admin("token", "create", "ann", "--host", "alpha", "--expires", "90d");
  expect(made).toMatchObject({ code: 0, stderr: expect.stringContaining("no host alpha has been added") });
  const secret = made.stdout.trim();
  expect((await request("/v1/report?host=alpha", secret)).status).toBe(200);
  expect((await request("/v1/report?host=beta", secret)).status).toBe(403);

  expect((await admin("token", "revoke", secret)).code).toBe(0);
  expect((await request("/v1/report?host=alpha", secret)).status).toBe(401);
  const listed = (await adminJson("token", "list")).tokens.find(({ name }) => name === "ann");
  expect(listed).toEqual({
    id: secret.split("_")[1],
    name: "ann",
    hosts: ["alpha"],
    state: "revoked",
    created: expect.any(Number),
    expires: listed.created + 90 * 86_400,
    revoked: expect.any(Number),
  });
});

it("makes an upload key for one host, and revokes it", async () => {
  const { admin, adminJson, connection } = await folderService();
  const { stdout } = await admin("key", "create", "alpha");
  const env = Object.fromEntries(
    [...stdout.matchAll(/^export (\w+)='(.*)'$/gm)].map(([, name, value]) => [name, value]),
  );
  const { upload } = clientOf({
    ...connection,
    accessKeyId: env.AWS_ACCESS_KEY_ID,
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY,
  });
  await upload("alpha", "job.log", jobLog("1.0"));
  await expect(upload("beta", "job.log", jobLog("1.0"))).rejects.toMatchObject({ name: "AccessDenied" });
  expect(await adminJson("key", "list")).toMatchObject({
    keys: [{ accessKeyId: env.AWS_ACCESS_KEY_ID, host: "alpha" }],
  });

  expect((await admin("key", "revoke", env.AWS_ACCESS_KEY_ID)).code).toBe(0);
  await expect(upload("alpha", "job.log", jobLog("1.0"))).rejects.toMatchObject({ name: "InvalidAccessKeyId" });
});

it("lets serve accept an issuer's tokens for the hosts that they are granted", async () => {
  const issuer = await startIssuer();
  const folder = mkdtempSync(join(tmpdir(), "jobtrail-oidc-"));
  const service = await spawnService(folder, [], { env: { JOBTRAIL_OIDC: JSON.stringify(issuer.settings) } });
  onTestFinished(async () => {
    await Promise.all([service.stop(), issuer.stop()]);
    rmSync(folder, { recursive: true });
  });
  const status = async (host, groups) =>
    (await service.request(`/v1/jobs?host=${host}`, await issuer.sign({ groups }))).status;
  expect([
    await status("alpha", ["alpha"]),
    await status("beta", ["alpha"]),
    await status("alpha", ["guests"]),
  ]).toEqual([200, 403, 401]);
});

it.each([
  ["token list", "say which service"],
  ["token list --data missing", "is `jobtrail serve --data missing` running?"],
  ["token list --outputs other.json", "other.json describes no jobtrail stack"],
  ["token create ann --expires 2020-01-01 --data .", "is not in the future"],
  ["host add a/b --data .", "A host's name is one folder of the bucket"],
])("says what is wrong with: %s", async (line, message) => {
  const cwd = folderWith({ "other.json": '\ufeff{"Other": {"Bucket": "b"}}' });
  expect(await jobtrail(line.split(" "), { cwd })).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
