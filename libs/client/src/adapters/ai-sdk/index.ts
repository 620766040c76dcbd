export { type ChatForkRequest, type TurnlogChat, turnlogChat, type TurnlogChatOptions } from './chat.js';
export { type TurnlogMiddleware, turnlogMiddleware, type TurnlogMiddlewareOptions } from './middleware.js';
