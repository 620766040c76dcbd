export { indentedJson, parseExact, parseIfJson } from './exact-json.js';
export { isObject } from './fields.js';
export { describeMedia, inlineMedia } from './media.js';
export type { JsonPath, Media, Part } from './part.js';
export { readMessage } from './read-message.js';
