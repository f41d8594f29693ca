import * as z from "zod";
import { dashboardPage, securityPolicy } from "../dashboard/page.ts";
import { route } from "../route.ts";

export const dashboardRoute = route({
  path: "/",
  summary: "The dashboard. It holds no data, and asks for a token",
  response: z.string(),
  contentType: "text/html; charset=utf-8",
  open: true,
  headers: async () => ({ "content-security-policy": await securityPolicy(true) }),
  handle: () => dashboardPage(),
});
