import { ALERT_PAGE } from "../../core/alert.ts";
import * as p from "../../core/params.ts";
import { question } from "../../core/question.ts";
import { ALERT_KINDS } from "./config.ts";

export const alertsQuestion = question({
  path: "/v1/alerts",
  summary: "The alerts of the last 90 days, newest first. A filter may leave a page empty with `next` set",
  params: {
    kind: p.choice(ALERT_KINDS, "only alerts of this kind"),
    subject: p.text("only alerts about this, such as a task's name"),
    owner: p.text("only alerts about this user's work", "user"),
  },
  answer: ALERT_PAGE,
  list: "alerts",
  run: ({ activity }, params) => activity.alerts(params),
});
