import { HOST_STATUS } from "../core/activity.ts";
import { pageByRank } from "../core/paging.ts";
import { question } from "../core/question.ts";
import * as s from "../core/schema.ts";

export const hostsQuestion = question({
  path: "/v1/hosts",
  summary: "Each host's last upload, and whether the report has caught up with it",
  answer: s.object({ hosts: s.list(HOST_STATUS), next: s.next }),
  list: "hosts",
  async run({ activity }, params) {
    const { entries, next } = pageByRank(await activity.hosts(), params, ({ host }) => [host]);
    return { hosts: entries, next };
  },
});
