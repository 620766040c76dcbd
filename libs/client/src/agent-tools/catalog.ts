import { expandSummary } from './expand-summary.js';
import { listPins, pin, unpin } from './notes.js';
import { read } from './read.js';
import { reportSummary } from './report-summary.js';
import { search } from './search.js';
import type { Tool } from './tool.js';
import { correct, forget, remember } from './user-memory.js';

const tools = {
  memory_search: search,
  memory_read: read,
  memory_expand_summary: expandSummary,
  memory_list_pins: listPins,
  memory_pin: pin,
  memory_unpin: unpin,
  memory_report_summary: reportSummary,
  memory_remember: remember,
  memory_correct: correct,
  memory_forget: forget,
};

export type AgentToolName = keyof typeof tools;

export const catalog: Readonly<Record<AgentToolName, Tool>> = tools;

export const agentToolNames = Object.keys(tools) as AgentToolName[];
