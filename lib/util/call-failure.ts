/** True for a call that was refused, got no answer, or could not be made for lack of credentials or a region. */
export function isCallFailure(error: unknown): error is Error {
  if (!(error instanceof Error)) return false;
  return "$metadata" in error || /ProviderError$/.test(error.name) || error.message === "Region is missing";
}

export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.message === "Region is missing") return "no AWS region is set (AWS_REGION)";
  // What fetch says itself is only "fetch failed".
  if (error instanceof TypeError && error.cause) return describeFailure(error.cause);
  const message = error.message || (error as NodeJS.ErrnoException).code;
  return /^(Aggregate)?Error$/.test(error.name) ? String(message) : `${error.name}: ${message}`;
}

/** For an answer that the SDK could not parse, of which it says only how to debug it. Null for any other error. */
export function foreignAnswer(error: unknown): string | null {
  const { message = "", $metadata } = error as { message?: string; $metadata?: { httpStatusCode?: number } };
  if (!message.includes("Deserialization error")) return null;
  const status = $metadata?.httpStatusCode ? ` (${$metadata.httpStatusCode})` : "";
  return `the answer${status} is not from an S3 endpoint: check its address and port`;
}
