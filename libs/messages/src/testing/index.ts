export { oracleTokens, promptTokensOf } from './oracle.js';
export { parsed, problemsOf } from './problems.js';
