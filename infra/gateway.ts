import { Duration, Stack } from "aws-cdk-lib";
import { AccessLogFormat } from "aws-cdk-lib/aws-apigateway";
import { type CfnStage, HttpApi, HttpMethod, HttpStage, LogGroupLogDestination } from "aws-cdk-lib/aws-apigatewayv2";
import { HttpLambdaAuthorizer, HttpLambdaResponseType } from "aws-cdk-lib/aws-apigatewayv2-authorizers";
import { HttpLambdaIntegration } from "aws-cdk-lib/aws-apigatewayv2-integrations";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { ROUTES } from "../lib/service/api/routes.ts";
import { exceptFromRule } from "./exception.ts";
import { createLogGroup } from "./function.ts";
import { OPEN_ROUTE_THROTTLE } from "./limits.ts";

interface GatewayProps {
  api: IFunction;
  authorizer: IFunction;
  requestsPerSecond: number;
  serviceLogDays: number;
}

const ACCESS_LOG = {
  requestId: "$context.requestId",
  time: "$context.requestTimeEpoch",
  address: "$context.identity.sourceIp",
  caller: "$context.authorizer.caller",
  route: "$context.routeKey",
  status: "$context.status",
  milliseconds: "$context.responseLatency",
  authorizerError: "$context.authorizer.error",
  integrationError: "$context.integrationErrorMessage",
};

/** The gateway decodes a path before it routes, so a last value that holds a `/` matches only a greedy `{name+}`. */
function gatewayPath(path: string): string {
  return ROUTES.some((other) => other.path.startsWith(`${path}/`)) ? path : path.replace(/\}$/, "+}");
}

export function createGateway(scope: Construct, props: GatewayProps): HttpApi {
  const httpApi = new HttpApi(scope, "Gateway", { apiName: Stack.of(scope).stackName, createDefaultStage: false });
  const stage = new HttpStage(httpApi, "Stage", {
    httpApi,
    autoDeploy: true,
    throttle: { rateLimit: props.requestsPerSecond, burstLimit: 2 * props.requestsPerSecond },
    accessLogSettings: {
      destination: new LogGroupLogDestination(createLogGroup(httpApi, "Log", props.serviceLogDays)),
      format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
    },
  });

  const integration = new HttpLambdaIntegration("Api", props.api, { scopePermissionToRoute: false });
  const authorizer = new HttpLambdaAuthorizer("Tokens", props.authorizer, {
    responseTypes: [HttpLambdaResponseType.SIMPLE],
    identitySource: ["$request.header.Authorization"],
    // This does not delay a revocation: the API checks the token again on every request.
    resultsCacheTtl: Duration.minutes(1),
  });
  const settings = stage.node.defaultChild as CfnStage;
  for (const { path, open, unchanging } of ROUTES) {
    const routes = httpApi.addRoutes({
      path: gatewayPath(path),
      methods: [HttpMethod.GET],
      integration,
      ...(open ? {} : { authorizer }),
    });
    if (open) for (const route of routes) exceptFromRule(route, "APIG4", "This route shows no data.");
    if (!unchanging) continue;
    settings.routeSettings = { ...settings.routeSettings, [`GET ${path}`]: OPEN_ROUTE_THROTTLE };
    // A stage cannot name a route that does not exist yet.
    settings.node.addDependency(...routes);
  }
  return httpApi;
}
