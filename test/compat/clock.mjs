// Preloaded with `--import clock.mjs?offset=MILLISECONDS`, it moves a process's clock, which goes on running.
import { subscribe } from "node:diagnostics_channel";

const offset = Number(new URL(import.meta.url).searchParams.get("offset"));
const now = Date.now;
Date.now = () => now() + offset;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});

// Node takes this header from the real clock, and the AWS SDK sets its own by it.
subscribe("http.server.request.start", ({ response }) => response.setHeader("date", new Date().toUTCString()));
