export interface Credentials {
  readonly key?: string | undefined;
  // The headers by which a browser tells where a request comes from. A page cannot forge them.
  readonly host?: string | undefined;
  readonly origin?: string | undefined;
  readonly fetchSite?: string | undefined;
}

/** What the host of the gateway decides about callers. A class, so that it can be injected. */
export abstract class AccessRules {
  /** For each key that has no limit of its own. 0 is no limit. */
  abstract readonly requestsPerMinute: number;
  /** Throws where a caller without a key is refused even by a store that has no keys. */
  abstract checkKeyless(credentials: Credentials): void;
}
