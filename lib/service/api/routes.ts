import { type Question, question } from "../../core/question.ts";
import * as s from "../../core/schema.ts";
import { QUESTIONS } from "../../questions/index.ts";
import { dashboardPage, securityPolicy } from "../../util/dashboard-page.ts";
import { openApiDocument } from "./openapi.ts";

/** One GET route. The API, its OpenAPI document and the gateway's routes are all made from these. */
export type Route = Question & {
  /** Needs no token, so it must show no data. */
  open?: true;
  /** Large, and the same until the next release: it is sent compressed, and a client may keep it. */
  unchanging?: true;
  headers?(): Promise<Record<string, string>>;
};

const dashboard = question({
  path: "/",
  summary: "The dashboard. It holds no data, and asks for a token",
  answer: s.text(),
  contentType: "text/html; charset=utf-8",
  run: () => dashboardPage(),
});

const health = question({
  path: "/v1/health",
  summary: "Whether the API answers",
  answer: s.object({ status: s.oneOf(["ok"]) }),
  run: async () => ({ status: "ok" as const }),
});

const openApi: Question = question({
  path: "/v1/openapi.json",
  summary: "This document",
  answer: s.record({ json: {} }),
  run: async () => openApiDocument(ROUTES),
});

export const ROUTES: readonly Route[] = [
  ...Object.values(QUESTIONS),
  {
    ...dashboard,
    open: true,
    unchanging: true,
    headers: async () => ({ "content-security-policy": await securityPolicy(true) }),
  },
  { ...health, open: true },
  { ...openApi, open: true, unchanging: true },
];
