import { once } from "node:events";
import { connect } from "node:net";
import { type Alerting, ConfigError } from "../../questions/alerts/config.ts";
import { SendError, SMTP_SECONDS } from "./send.ts";

export const SMTP_VARIABLES = { url: "JOBTRAIL_SMTP_URL", from: "JOBTRAIL_SMTP_FROM" } as const;

function serverOf(address: string) {
  try {
    const url = new URL(address.trim());
    if (!/^smtps?:$/.test(url.protocol) || !url.hostname || url.pathname.length > 1 || url.search || url.hash)
      return null;
    const [host, secure] = [url.hostname.replace(/^\[|\]$/g, ""), url.protocol === "smtps:"];
    const auth = url.username
      ? { user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) }
      : undefined;
    const isRemote = !/^(localhost|127(\.\d+){3}|::1)$/.test(host);
    // A password never leaves the machine in the clear. The machine's own server often signs its own certificate.
    const protection = { requireTLS: auth !== undefined && isRemote, tls: { rejectUnauthorized: isRemote } };
    return { host, port: Number(url.port) || (secure ? 465 : auth ? 587 : 25), secure, auth, ...protection };
  } catch {
    return null;
  }
}

/** Only codes are passed on, as a server's own words may repeat the password. */
function failureOf({ code = "", responseCode }: { code?: string; responseCode?: number }): SendError {
  const what = code === "EAUTH" ? "refused the user or password" : "did not take the message";
  const codes = [/^[A-Z_]+$/.test(code) ? code : null, Number(responseCode)].filter(Boolean).join(" ");
  return new SendError(`the mail server ${what}${codes && ` (${codes})`}`);
}

/** Undefined if the environment names no server. Throws a ConfigError. */
export function smtpSender(environment: Record<string, string | undefined>): Alerting["sendMail"] {
  const [address, from = ""] = [environment[SMTP_VARIABLES.url], environment[SMTP_VARIABLES.from]];
  if (!address) return undefined;
  const server = serverOf(address);
  if (!server) {
    throw new ConfigError(
      `${SMTP_VARIABLES.url} must be like smtp://user:password@host:587 or smtps://host, with marks in the password %-encoded`,
    );
  }
  const domain = /^[\w.+'-]+@([\w.-]+)$/.exec(from)?.[1];
  if (!domain)
    throw new ConfigError(`Set ${SMTP_VARIABLES.from} to the sender's address, such as jobtrail@example.org`);

  return async ({ id, ...mail }) => {
    const { createTransport } = await import("nodemailer");
    // Our own socket, so that the deadline ends the exchange: one left running could deliver beside the next try.
    const signal = AbortSignal.timeout(SMTP_SECONDS * 1000);
    const connection = connect({ host: server.host, port: server.port, signal }).on("error", () => {});
    try {
      await once(connection, "connect");
      const headers = { "Auto-Submitted": "auto-generated" };
      const message = { ...mail, from, headers, messageId: `<${id}@${domain}>` };
      return { refused: (await createTransport({ ...server, connection }).sendMail(message)).rejected?.length ?? 0 };
    } catch (error) {
      throw signal.aborted ? new SendError(`no answer in ${SMTP_SECONDS} seconds`) : failureOf(error as object);
    } finally {
      connection.destroy();
    }
  };
}
