// What lies between a transport and the memory: settings, keys, rate limits and the gateway. The server and the embedded mode share it.
export * from './auth/access-rules.js';
export { ApiKeys } from './auth/api-keys.js';
export { Authenticator } from './auth/authenticator.js';
export * from './auth/key-operations.js';
export * from './auth/rate-limiter.js';
export * from './config/read-variables.js';
export * from './config/service-config.js';
export * from './config/variable-types.js';
export * from './config/variables.js';
export * from './gateway/call-recorder.js';
export * from './gateway/gateway.js';
export * from './gateway/read-fields.js';
export * from './open-resources.js';
