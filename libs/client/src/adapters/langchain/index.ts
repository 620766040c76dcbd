export { TurnlogChatHistory, type TurnlogChatHistoryOptions, turnlogHistories } from './history.js';
export {
  type TurnlogAgentMiddleware,
  turnlogMiddleware,
  type TurnlogMiddlewareOptions,
} from './middleware.js';
export { withReasoning } from './with-reasoning.js';
