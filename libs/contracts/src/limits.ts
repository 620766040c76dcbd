export interface Limits {
  readonly requestBytes: number;
  readonly messagesPerRequest: number;
  readonly jsonDepth: number;
  readonly idLength: number;
}

export const defaultLimits: Limits = {
  requestBytes: 32 * 1024 * 1024,
  messagesPerRequest: 10_000,
  jsonDepth: 64,
  idLength: 200,
};
