import { tokenState } from "../../access/token-state.ts";
import { listTokens, verifyToken } from "../../store/tokens.ts";
import type { Deployment } from "../deployment.ts";
import { failed, type Outcome, span, unless, warning } from "./check.ts";

const NOTICE_SECONDS = 14 * 86_400;

async function statusOf(url: string): Promise<number> {
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(35_000) });
  await response.arrayBuffer();
  return response.status;
}

export async function checkApi({ apiUrl }: Deployment): Promise<Outcome[]> {
  const [health, data] = await Promise.all([statusOf(`${apiUrl}/v1/health`), statusOf(`${apiUrl}/v1/hosts`)]);
  if (health !== 200) return [failed(`${apiUrl}/v1/health answers ${health}`, "See ApiErrors in the runbook.")];
  const advice = "Look for a proxy that adds a token, or for changes to the gateway.";
  return unless(
    [data !== 401 && failed(`${apiUrl}/v1/hosts answers ${data} without a token, and not 401`, advice)],
    `${apiUrl} answers, and asks for a token`,
  );
}

/** `own` is the user's token. It is looked up, and sent nowhere. */
export async function checkTokens(deployment: Deployment, now: number, own: string | undefined): Promise<Outcome[]> {
  const tokens = await listTokens(deployment);
  const valid = tokens.filter((token) => tokenState(token, now) === "valid");
  const advice = "Make one with jobtrail token create.";
  const problems = valid.map(
    ({ id, name, expires }) =>
      expires !== null &&
      expires - now < NOTICE_SECONDS &&
      warning(`${id} (${name}) expires in ${span(expires - now)}`, advice),
  );
  if (valid.length === 0) problems.push(warning("No token is valid", advice));
  if (own?.startsWith("jt_") && !(await verifyToken(deployment, own, now))) {
    const token = tokens.find(({ id }) => own.startsWith(`jt_${id}_`));
    const state = token && tokenState(token, now);
    const reason = !state ? "not from this service" : state === "valid" ? "mistyped or cut short" : state;
    problems.push(failed(`JOBTRAIL_TOKEN is ${reason}`, advice));
  }
  return unless(problems, `Valid: ${valid.length}`);
}
