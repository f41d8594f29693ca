import type { Connection } from "../lib/serve/connection.ts";
import { ServeError } from "../lib/serve/errors.ts";
import { PlainLogger } from "../lib/serve/plain-logger.ts";
import { type Runtime, type RuntimeOptions, startRuntime } from "../lib/serve/runtime.ts";
import { oidcSettingsFrom } from "../lib/service/access/oidc-settings.ts";
import { CommandError, EXIT } from "./errors.ts";
import { note, warn } from "./output/messages.ts";
import { type AlertOptions, servedAlerts } from "./serve-alerts.ts";

export const DEFAULTS = { port: 8750, interval: 3, pollInterval: 30 };

export interface ServeOptions extends AlertOptions {
  data: string;
  port?: number;
  s3Port?: number;
  bind?: string;
  interval?: number;
  poll?: string;
  pollEndpoint?: string;
  pollInterval?: number;
  tickHistoryDays?: number;
  verbose?: boolean;
}

/** Runs the service as the work of this process. `stopped` ends the process after SIGINT, SIGTERM or a failed disk. */
export async function startServing(
  options: ServeOptions,
  printAlertsAfter?: Promise<unknown>,
): Promise<{ connection: Connection; stopped: Promise<never> }> {
  const wanted = runtimeOptions(options);
  const subscribe: RuntimeOptions["subscribe"] = printAlertsAfter
    ? (topic) => void printAlertsAfter.then(() => wanted.subscribe?.(topic))
    : wanted.subscribe;
  const runtime = await startRuntime({ ...wanted, subscribe }).catch((error) => {
    throw error instanceof ServeError ? Object.assign(new CommandError(error.message), { cause: error }) : error;
  });
  const { connection } = runtime;
  warnIfMoved("API", wanted.apiAddress?.port, connection.api);
  warnIfMoved("S3 endpoint", wanted.address?.port, connection.s3Endpoint);
  if (options.bind && !/^(127\.|::1$|localhost$)/.test(options.bind)) {
    warn(`listening on ${options.bind} without TLS: tokens and logs cross the network as plain text`);
  }
  return { connection, stopped: exitAfter(runtime) };
}

function runtimeOptions(options: ServeOptions): RuntimeOptions {
  const { bind: host, port = DEFAULTS.port, s3Port = port && (port + 1) % 65_536, poll } = options;
  return {
    folder: options.data,
    ...servedAlerts(options),
    apiAddress: { host, port, orAnyPort: options.port === undefined },
    address: { host, port: s3Port, orAnyPort: options.s3Port === undefined },
    intervalSeconds: options.interval ?? DEFAULTS.interval,
    settings: { tickHistorySeconds: options.tickHistoryDays && options.tickHistoryDays * 86_400 },
    oidc: oidcSettings(),
    cacheMiddleware: true,
    log: new PlainLogger(note, options.verbose),
    ...(poll && {
      polling: { bucket: poll, endpoint: options.pollEndpoint, seconds: options.pollInterval ?? DEFAULTS.pollInterval },
    }),
  };
}

function oidcSettings(): RuntimeOptions["oidc"] {
  try {
    return oidcSettingsFrom(process.env);
  } catch (error) {
    throw new CommandError((error as Error).message.replaceAll(/\s+/g, " "));
  }
}

function warnIfMoved(what: string, wanted: number | undefined, url: string): void {
  if (wanted && !url.endsWith(`:${wanted}`)) warn(`port ${wanted} is in use, so the ${what} is at ${url}`);
}

/** npm and a terminal each pass on the same Ctrl-C, so further signals change nothing. A stop is bounded anyway. */
function firstSignal(): Promise<undefined> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => resolve(undefined));
  });
}

async function exitAfter(runtime: Runtime): Promise<never> {
  const failure = await Promise.race([firstSignal(), runtime.backing.database.failed]);
  // Nothing more can be written, so there is no work to finish, only errors to print.
  if (failure) warn(failure.message);
  else await runtime.stop();
  process.exit(failure ? EXIT.no : EXIT.ok);
}
