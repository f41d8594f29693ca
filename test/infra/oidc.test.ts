import { generateKeyPair, UnsecuredJWT } from "jose";
import { afterEach, beforeEach, expect, it } from "vitest";
import { createOidcCheck } from "../../lib/service/access/oidc.ts";
import { oidcSettingsFrom } from "../../lib/service/access/oidc-settings.ts";
import { startIssuer } from "../support/issuer.ts";

const DISCOVERY = "/.well-known/openid-configuration";
const now = Date.now() / 1000;
let issuer: Awaited<ReturnType<typeof startIssuer>>;
beforeEach(async () => {
  issuer = await startIssuer();
});
afterEach(() => issuer.stop());

const check = async (token, settings = {}) => createOidcCheck({ ...issuer.settings, ...settings })(await token, now);

it.each([
  [["operators"], null],
  [["alpha", "operators"], null],
  ["alpha", ["alpha"]],
  [
    ["beta", "other", "alpha"],
    ["alpha", "beta"],
  ],
])("gives the groups %j the hosts %j", async (groups, hosts) => {
  expect(await check(issuer.sign({ groups }))).toEqual({ id: "ada", hosts });
});

it.each([
  ["with no granted group", { groups: ["visitors", "constructor", "__proto__"] }],
  ["whose one group only contains a granted name", { groups: "former operators" }],
  ["without the claim", { groups: undefined }],
  ["for another audience", { aud: "wiki" }],
  ["of another issuer", { iss: "https://other.invalid" }],
  ["that has expired", { exp: now - 60 }],
  ["that never expires", { exp: undefined }],
  ["that is not valid yet", { nbf: now + 60 }],
])("refuses a token %s", async (_, claims) => {
  expect(await check(issuer.sign({ groups: ["operators"], ...claims }))).toBeNull();
});

it("refuses what the issuer did not sign", async () => {
  const claims = { groups: ["operators"], iss: issuer.url, aud: "jobtrail", sub: "ada", exp: now + 60 };
  const { privateKey } = await generateKeyPair("ES256");
  const publishedKey = Buffer.from(JSON.stringify(issuer.documents.get("/keys")));
  for (const token of [
    issuer.sign(claims, privateKey),
    issuer.sign(claims, privateKey, { kid: "unknown" }),
    issuer.sign(claims, publishedKey, { alg: "HS256" }),
    new UnsecuredJWT(claims).encode(),
    "a.b.c",
    "",
  ]) {
    expect(await check(token)).toBeNull();
  }
});

it("splits scopes, and believes only a verified email address", async () => {
  const scopes = { claim: "scope", grants: { "jobs.read": "all" } };
  expect(await check(issuer.sign({ scope: "openid jobs.read" }), scopes)).not.toBeNull();
  const emails = { claim: "email", grants: { "ada@example.org": "all" } };
  expect(await check(issuer.sign({ email: "ada@example.org", email_verified: true }), emails)).not.toBeNull();
  expect(await check(issuer.sign({ email: "ada@example.org" }), emails)).toBeNull();
});

it("tells an issuer that is down from a bad token, recovers, and then keeps its keys", async () => {
  const [verify, token] = [createOidcCheck(issuer.settings), await issuer.sign({ groups: ["operators"] })];
  for (const path of [DISCOVERY, "/keys"]) {
    const document = issuer.documents.get(path);
    issuer.documents.delete(path);
    await expect(verify(token, now)).rejects.toThrow(`The keys of the issuer ${issuer.url} could not be fetched`);
    issuer.documents.set(path, document);
  }
  expect(await verify(token, now)).not.toBeNull();
  const asked = issuer.requests.length;
  expect(await verify(token, now)).not.toBeNull();
  expect(issuer.requests).toHaveLength(asked);
});

it("does not use a discovery document of another issuer", async () => {
  issuer.documents.set(DISCOVERY, { issuer: `${issuer.url}/other`, jwks_uri: `${issuer.url}/keys` });
  await expect(check(issuer.sign({ groups: ["operators"] }))).rejects.toThrow("describes another issuer");
});

it("names the variable when its settings are wrong", () => {
  expect(oidcSettingsFrom({})).toBeNull();
  expect(() => oidcSettingsFrom({ JOBTRAIL_OIDC: "{" })).toThrow("JOBTRAIL_OIDC is wrong: it is not JSON");
  expect(() => oidcSettingsFrom({ JOBTRAIL_OIDC: JSON.stringify({ ...issuer.settings, audience: "" }) })).toThrow(
    "audience",
  );
});
