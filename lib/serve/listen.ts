import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { ServeError } from "./errors.ts";

const LOOPBACK = "127.0.0.1";
const MAX_CONNECTIONS = 512;

export interface Address {
  host?: string;
  /** 0 picks a free one. */
  port?: number;
  /** If the port is taken, pick a free one and do not fail. */
  orAnyPort?: boolean;
}

/** Resolves to the URL at which this machine reaches the server. */
export async function listen(server: Server, { host = LOOPBACK, port = 0, orAnyPort }: Address): Promise<string> {
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === "EADDRINUSE" && orAnyPort) return listen(server, { host });
    const reason = code === "EADDRINUSE" ? "another program is using that port" : message;
    throw new ServeError(`cannot listen on ${host} port ${port}: ${reason}`, { cause });
  }
  const bound = server.address() as AddressInfo;
  const address = ["0.0.0.0", "::"].includes(bound.address) ? LOOPBACK : bound.address;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${bound.port}`;
}

export async function closeServer(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
}
