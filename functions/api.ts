import { handle, type LambdaEvent } from "hono/aws-lambda";
import { acceptingOidc } from "../lib/service/access/api-options.ts";
import { oidcSettingsFrom } from "../lib/service/access/oidc-settings.ts";
import { createApi } from "../lib/service/api/app.ts";
import { encodedPath } from "../lib/service/api/gateway-path.ts";
import { lambdaFunction } from "./runtime.ts";

export const handler = lambdaFunction("api", (services) => {
  const answer = handle(createApi(services, acceptingOidc(services, oidcSettingsFrom(process.env))));
  return (event: LambdaEvent) => answer("rawPath" in event ? { ...event, rawPath: encodedPath(event) } : event);
});
