export { Config } from './config/config.js';
export { type Flags, readConfig } from './config/read-config.js';
export { type RunningServer, startServer } from './start-server.js';
