import { SECRET } from "./samples.ts";

/** The ways in which a message or a command line quotes a secret, and what is left of each. */
export const QUOTED = [
  "Authorization: Bearer <>",
  "sent Bearer <> to the door",
  "Authorization: Basic <>",
  "davs://se.example.org/f.root?authz=<>&xrd.wantprot=unix",
  "https://s3.example.org/b/k?X-Amz-Credential=<>&X-Amz-Expires=60&X-Amz-Signature=<>",
  "https://blob.example.org/k?sv=2024&sig=<>",
  "https://<ann:>@git.example.org/repo.git",
  "curl -u ann:<> https://example.org",
  "run --api-key <> --events 100",
  "run --password=<>",
  "AWS_SECRET_ACCESS_KEY=<> HOME=/home/ann",
  "{'access_token': '<>', 'scope': 'read'}",
  "eyJ<hbGciOiJFUzI1NiJ9.e30.>",
  "ghp_<0123456789abcdef>",
].map((form) => [form.replace(/<([^>]*)>/g, `$1${SECRET}`), form.replace(/<[^>]*>/g, "[hidden]")]);
