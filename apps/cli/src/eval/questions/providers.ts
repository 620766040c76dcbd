export const providers = ['openai', 'anthropic'] as const;
export type Provider = (typeof providers)[number];
