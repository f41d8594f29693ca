import * as z from "zod";
import { metricFamilies } from "../../../questions/metrics.ts";
import { METRICS_CONTENT_TYPE, metricsText } from "../../../questions/metrics-text.ts";
import { hostStatuses } from "../../aggregate/host-status.ts";
import { route } from "../route.ts";

export const metricRoutes = [
  route({
    path: "/metrics",
    summary: "States, runs, waits and each host's last upload, for Prometheus",
    response: z.string(),
    contentType: METRICS_CONTENT_TYPE,
    async handle({ services, dataset, options, covers }) {
      const hosts = await hostStatuses(services, await options.waitingUploads?.());
      return metricsText(
        await metricFamilies(
          dataset,
          hosts.filter(({ host }) => covers(host)),
        ),
      );
    },
  }),
];
