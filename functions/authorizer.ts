import { acceptingOidc } from "../lib/service/access/api-options.ts";
import { createAuthorizer } from "../lib/service/access/authorizer.ts";
import { oidcSettingsFrom } from "../lib/service/access/oidc-settings.ts";
import { lambdaFunction } from "./runtime.ts";

export const handler = lambdaFunction("authorizer", (services) =>
  createAuthorizer(services, acceptingOidc(services, oidcSettingsFrom(process.env))),
);
