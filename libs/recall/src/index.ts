export { createEmbedder } from './embedders/create-embedder.js';
export type { Embedder, EmbedderConfig } from './embedders/embedder.js';
export { excerptOf } from './keywords/excerpt.js';
export { KeywordSearch } from './keywords/keyword-search.js';
export { Segment, segmentFormat } from './keywords/segment.js';
export { termsOf } from './keywords/terms.js';
export { fuse } from './ranking/fuse.js';
export { BestMatches, type Indexed, type Match } from './ranking/match.js';
export { rankTurns } from './ranking/rank-turns.js';
export { BatchEmbedder } from './vectors/batch-embedder.js';
export { queryWaitMs, QueryEmbedder } from './vectors/query-embedder.js';
export { queryWaitMs as patienceMs } from './vectors/query-embedder.js'; // RENAMED
export { Sketches, sketchOf } from './vectors/sketches.js';
export * from './vectors/vectors.js';
