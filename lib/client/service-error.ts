/** The service could not be reached, refused the token or failed. A wrong question is a QueryError instead. */
export class ServiceError extends Error {
  constructor(
    message: string,
    /** 0 when the service did not answer. */
    readonly status = 0,
    /** The API's own words, which a gateway or a proxy does not give. */
    readonly detail?: string,
  ) {
    super(message);
  }
}
