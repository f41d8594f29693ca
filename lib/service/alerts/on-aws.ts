import { GetParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import type { Alerting } from "../../questions/alerts/config.ts";
import { SEND_SECONDS, SendError } from "./send.ts";
import { ALERT_VARIABLES, unpackConfig } from "./variables.ts";

/** The config comes from the function's variables, and webhook addresses from Parameter Store. */
export function alertingOnAws(environment: Record<string, string | undefined>, ssm = new SSMClient({})): Alerting {
  return {
    config: unpackConfig(environment[ALERT_VARIABLES.config]),
    async webhookAddress(channel) {
      const Name = `${environment[ALERT_VARIABLES.webhookParameters]}${channel}`;
      const command = new GetParameterCommand({ Name, WithDecryption: true });
      const { Parameter } = await ssm
        .send(command, { abortSignal: AbortSignal.timeout((SEND_SECONDS / 2) * 1000) })
        .catch((error: Error) => {
          throw new SendError(`its address could not be read from the parameter ${Name} (${error.name})`);
        });
      return Parameter?.Value ?? "";
    },
  };
}
