import { cycling } from './cycling.js';
import { disk } from './disk.js';
import { fork } from './fork.js';
import { langchain, largePrompt, latency, longMessages, longMessagesLargePrompt, recall } from './latency.js';
import { longTurnRedaction, longTurnStep } from './long-turn.js';
import { postgres } from './postgres.js';
import { proxy } from './proxy.js';
import { repair } from './repair.js';
import { soak } from './soak.js';
import { stalls } from './stalls.js';
import { start } from './start.js';
import { sweep } from './sweep.js';
import { throughput } from './throughput.js';
import { userPrompt, userRecall, userRestart } from './user-memory.js';

/** In the order of a run. Each takes the `bench` of run.js, and gives its figures as JSON or throws. */
export const measures = {
  latency,
  largePrompt,
  longMessages,
  longMessagesLargePrompt,
  recall,
  start,
  throughput,
  stalls,
  sweep,
  cycling,
  postgres,
  repair,
  disk,
  proxy,
  longTurnStep,
  longTurnRedaction,
  userPrompt,
  userRecall,
  userRestart,
  fork,
  langchain,
  soak,
};
