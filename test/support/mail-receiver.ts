import { once } from "node:events";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";

export const SMTP_PASSWORD = "p@ss/w0rd-s3cr3t";

/** A mail server on loopback until the test ends. While `hangs` is set, it never answers a sender. */
export async function startMailServer(options = {}) {
  const state = { mails: [], hangs: false, hung: 0 };
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 50,
    ...options,
    onAuth: ({ username, password }, _session, done) =>
      password === SMTP_PASSWORD ? done(null, { user: username }) : done(new Error(`${password} is wrong`)),
    onMailFrom: (_address, _session, done) => (state.hangs ? state.hung++ : done()),
    async onData(stream, { envelope }, done) {
      const raw = Buffer.concat(await stream.toArray()).toString();
      const [head] = raw.split("\r\n\r\n");
      const body = raw.slice(head.length).replaceAll("=\r\n", "").replaceAll("=3D", "=");
      state.mails.push({ to: envelope.rcptTo.map(({ address }) => address), head, body });
      done();
    },
  }).on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = (password = SMTP_PASSWORD) => ({
    JOBTRAIL_SMTP_URL: `${options.secure ? "smtps" : "smtp"}://jobtrail:${encodeURIComponent(password)}@127.0.0.1:${server.server.address().port}`,
    JOBTRAIL_SMTP_FROM: "jobtrail@example.org",
  });
  return Object.assign(state, { env });
}
