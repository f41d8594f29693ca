import { QueryError } from "../core/dataset.ts";
import { NotFoundError, type Question } from "../core/question.ts";
import { addressOf } from "./address.ts";
import { Client } from "./client.ts";
import { ServiceError } from "./service-error.ts";

/** The messages name the two settings by the environment variables that they usually come from. */
export interface ServiceAddress {
  url?: string;
  token?: string;
}

/** A little over the 30 seconds after which API Gateway gives up. */
const TIMEOUT_MS = 40_000;
const RETRY_DELAYS_MS = [250, 1000, 3000];
const BUSY_STATUSES = [429, 502, 503, 504];

function serviceUrl(base: string | undefined, address: string): URL {
  if (!base) throw new QueryError("this asks the service: set JOBTRAIL_URL and JOBTRAIL_TOKEN");
  const url = URL.canParse(base) ? new URL(base) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new QueryError("JOBTRAIL_URL must be an address such as https://example.org or http://127.0.0.1:8080");
  }
  return new URL(url.origin + url.pathname.replace(/\/(v1\/?)?$/, "") + address);
}

function authorization(token: string | undefined): string {
  if (!token) throw new QueryError("JOBTRAIL_TOKEN is not set: the service answers only with a token");
  if (/[^!-~]/.test(token)) throw new QueryError("JOBTRAIL_TOKEN holds a space or another character that no token has");
  return `Bearer ${token}`;
}

function parsedObject(body: string): Record<string, unknown> | null {
  try {
    const value = JSON.parse(body);
    return typeof value === "object" ? value : null;
  } catch {
    return null;
  }
}

function refusal(url: URL, response: Response, body: string): Error {
  const problem = parsedObject(body);
  const detail = String(problem?.detail ?? problem?.title ?? problem?.message ?? response.statusText);
  const isOurs = response.headers.get("content-type")?.startsWith("application/problem+json");
  const { status } = response;
  if (isOurs && status === 400) return new QueryError(detail);
  if (isOurs && status === 404) return new NotFoundError(detail);
  if (status === 401 || status === 403) {
    return new ServiceError(
      `${url.origin} refused JOBTRAIL_TOKEN (${status}): ${detail}`,
      status,
      isOurs ? detail : undefined,
    );
  }
  const location = response.headers.get("location");
  const doubt = status === 400 ? ". That is not how the API answers: is JOBTRAIL_URL right?" : "";
  const advice = location ? `. It points to ${location}: correct JOBTRAIL_URL` : doubt;
  return new ServiceError(
    `${url.origin}${url.pathname} answered ${status}: ${detail}${advice}`,
    status,
    isOurs ? detail : undefined,
  );
}

function unreachable(url: URL, error: Error): ServiceError {
  const cause = (error.cause ?? error) as NodeJS.ErrnoException;
  const reason = error.name === "TimeoutError" ? `no answer in ${TIMEOUT_MS / 1000} s` : cause.message || cause.code;
  return new ServiceError(`cannot reach the service at ${url.origin} (JOBTRAIL_URL): ${reason}`);
}

/** A kept-alive connection that the other end closed while we were printing the page before. */
function wasDropped(error: Error): boolean {
  return ["UND_ERR_SOCKET", "ECONNRESET", "EPIPE"].includes((error.cause as NodeJS.ErrnoException)?.code ?? "");
}

/** One GET from the service, tried again while it is busy. It runs in a browser too. */
export async function getFromService(
  service: ServiceAddress,
  { path, contentType }: Pick<Question, "path" | "contentType">,
  params: object,
  stop?: AbortSignal,
): Promise<unknown> {
  const url = serviceUrl(service.url?.trim(), addressOf(path, params));
  const headers = { authorization: authorization(service.token?.trim()), accept: contentType ?? "application/json" };
  for (let attempt = 0; ; attempt++) {
    const delay = RETRY_DELAYS_MS[attempt];
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const response = await fetch(url, {
        headers,
        redirect: "manual",
        signal: stop ? AbortSignal.any([stop, timeout]) : timeout,
      });
      const body = await response.text();
      if (response.ok) {
        const answer = contentType ? body : parsedObject(body);
        if (answer !== null) return answer;
        throw new ServiceError(`${url.origin} did not answer in JSON: is JOBTRAIL_URL right?`, response.status);
      }
      if (delay === undefined || !BUSY_STATUSES.includes(response.status)) throw refusal(url, response, body);
    } catch (error) {
      if (error instanceof QueryError || error instanceof ServiceError) throw error;
      if (delay === undefined || !wasDropped(error as Error)) throw unreachable(url, error as Error);
    }
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

export function serviceClient({
  url = process.env.JOBTRAIL_URL,
  token = process.env.JOBTRAIL_TOKEN,
}: ServiceAddress = {}): Client {
  return new Client((question, params) => getFromService({ url, token }, question, params));
}
