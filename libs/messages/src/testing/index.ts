export { oracleTokens, promptTokensOf } from './oracle.js';
export { parsed, problemsOf, type Prompt } from './problems.js';
export { messageOf, pngBase64 } from './samples.js';
