export { createEmbedder } from './embedders/create-embedder.js';
export type { Embedder, EmbedderConfig } from './embedders/embedder.js';
