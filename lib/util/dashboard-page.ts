import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="#2a6fdb"><path d="M0 2h8v3H0zM4 7h12v3H4zM2 12h8v3H2z"/></svg>',
)}`;

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** Only the page's own script and style may run, and only a served page may make requests, to its own origin. */
export async function securityPolicy(served: boolean): Promise<string> {
  const { script, style } = await import("#dashboard");
  return [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    ...(served ? ["connect-src 'self'", "frame-ancestors 'none'"] : []),
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

/** The dashboard as one document. With a snapshot it needs no service; packed, no text of a log can end its element. */
export async function dashboardPage(snapshot?: object): Promise<string> {
  const { script, style } = await import("#dashboard");
  const policy = snapshot && `<meta http-equiv="Content-Security-Policy" content="${await securityPolicy(false)}">`;
  const packed = snapshot && gzipSync(JSON.stringify(snapshot)).toString("base64");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">${policy ?? ""}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>jobtrail</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. The jobtrail command gives the same answers.</noscript>
${packed ? `<script type="text/plain" id="snapshot">${packed}</script>` : ""}
<script>${script}</script>
</body>
</html>
`;
}
