/** The part of a Lambda context that handlers use. Without one they have all the time that they need. */
export interface Invocation {
  getRemainingTimeInMillis(): number;
}

/** True until two thirds of the invocation have gone, which leaves time to finish the batch or tick in hand. */
export function timeBudget(invocation: Invocation | undefined): () => boolean {
  if (!invocation) return () => true;
  const reserve = invocation.getRemainingTimeInMillis() / 3;
  return () => invocation.getRemainingTimeInMillis() > reserve;
}
