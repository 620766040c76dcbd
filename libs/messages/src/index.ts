export type { Role } from './message.js';
export { countTokens, cutToTokens } from './tokens/encoding.js';
