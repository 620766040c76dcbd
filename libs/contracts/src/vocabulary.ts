export const formats = ['openai', 'anthropic', 'openai-responses', 'ai-sdk', 'gemini'] as const;
export type Format = (typeof formats)[number];

export const strategies = ['trim', 'window', 'summary', 'hybrid'] as const;
export type Strategy = (typeof strategies)[number];

export const finishes = ['complete', 'stopped', 'error'] as const;
export type Finish = (typeof finishes)[number];

/** Shown in place of erased text. */
export const redactionMark = '[redacted]';

/** That mark, also after a later redaction took some of its letters, or the blocks that stand in where it cannot. */
export const anyRedactionMark = /\[(?:redacted|[a-z]*[█-▟][a-z█-▟]*)\]|[█-▟]+/;

export const sweepActions = ['report', 'invalidate', 'rebuild'] as const;
