import { describe, expect, it } from "vitest";
import { hideSecrets } from "../../lib/parse/secrets.ts";
import { hold, logText, submit, T0 } from "../support/condor-log.ts";
import { QUOTED } from "../sync/quoted-secrets.ts";
import { SECRET } from "../sync/samples.ts";
import { stripAs } from "../sync/strip-support.ts";

describe.each(QUOTED)("%s", (text, hidden) => {
  it("loses its secret and nothing else, once and for all", () => {
    expect(hideSecrets(`Failed: ${text} (try 2)`)).toBe(`Failed: ${hidden} (try 2)`);
    expect(hideSecrets(hidden)).toBe(hidden);
    expect(JSON.parse(hideSecrets(JSON.stringify([text, "next"])))).toEqual([hidden, "next"]);
  });

  it("leaves a log that only grows and never holds the secret, wherever the writer has got to", async () => {
    const log = logText([submit("1.0", T0), hold("1.0", T0, { reason: `Failed: ${text} (try 2)` })]);
    const strip = stripAs("job.log", log);
    const whole = String(await strip(log));
    for (let cut = log.indexOf(text); cut < log.indexOf("(try 2)"); cut++) {
      const part = String(await strip(log.slice(0, cut)));
      expect(whole.slice(0, part.length)).toBe(part);
    }
    expect(whole).not.toContain(SECRET);
  });
});

it.each([
  "Bearer token has expired",
  "Invalid token: expired",
  "BEARER_TOKEN_FILE=/run/user/1000/bt_u1000",
  "Resource_List.abaqus_token=5 depend=afterok:12.srv@srv",
  "arguments = --token $(token) --verbose",
  "<192.0.2.1:9618?addrs=192.0.2.1-9618&alias=wn01&sock=startd_1_a>",
  "https://example.org:8443/data?user=ann@example.org",
  "https://example.org:8443/a@b",
  "ssh://git@example.org/repo",
  "file:///data/a@b",
  "AUTHORIZATION: denied",
])("leaves %s as it is", (text) => {
  expect(hideSecrets(text)).toBe(text);
});

it.each(["ann@example.org:pw", "ann:p/w?d", "0123456789abcdef0123456789abcdef"])(
  "hides %s before a link's host",
  (login) => {
    expect(hideSecrets(`cannot get https://${login}@example.org/a`)).toBe("cannot get https://[hidden]@example.org/a");
  },
);
