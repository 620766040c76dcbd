export { TurnlogModelSession } from './model-session.js';
export { TurnlogSession, type TurnlogSessionOptions } from './session.js';
