import { appendMessages, changeMetadata, claimForUser, instructionsTurn, type Proposed } from '#conversation';
import { giveWay } from '#pacing';
import { type Caller, type Commits, type Conversation, type Conversations, userIdOf } from '../core/index.js';
import { missingMessages } from './missing-messages.js';
import { type ImportedMessage, type ImportLine, messageSteps } from './parse-line.js';

export interface Imported {
  readonly turns: number;
  readonly messages: number;
  readonly added: number;
}

/** The commits that remain. It holds only while nobody else changes the history. */
interface Plan {
  readonly historyRevision: number;
  readonly steps: readonly ImportedMessage[][];
}

/** Records one line in small commits. Each leaves a valid start of the history, from which the line resumes. */
export async function importLine(
  commits: Commits,
  conversations: Conversations,
  caller: Caller,
  line: ImportLine,
): Promise<Imported> {
  let plan: Plan = { historyRevision: -1, steps: [] };
  const decide = async (conversation: Conversation): Promise<Proposed[]> => {
    const { state } = conversation;
    if (plan.historyRevision !== state.head.historyRevision) plan = await planFor(conversation, line);
    const [messages = []] = plan.steps;
    return [...(await profileOf(conversation, line)), ...appendMessages(state, { messages })];
  };

  const { conversation } = await commits.write({ caller, request: line }, { decide });
  let added = 0;
  for (;;) {
    const [recorded = [], ...steps] = plan.steps;
    added += recorded.length;
    if (steps.length === 0) break;
    plan = { historyRevision: plan.historyRevision + 1, steps };
    await giveWay();
    await commits.commit(conversation, caller.actor, { decide });
  }
  conversations.dropIfUnused(conversation);
  return { ...sizeOf(conversation), added };
}

async function planFor(conversation: Conversation, line: ImportLine): Promise<Plan> {
  const { historyRevision } = conversation.state.head;
  const messages = await missingMessages(conversation, line);
  const steps = messageSteps(messages);
  if (steps.length > 1) {
    // A message keeps its count, so the dry run below need not count them all in one go.
    for (const step of steps) {
      for (const { message } of step) message.count();
      await giveWay();
    }
    // A dry run of the whole line refuses a bad one before any of it is recorded.
    appendMessages(conversation.state, { messages });
  }
  return { historyRevision, steps };
}

/** What was changed or erased since the first import stays so. */
async function profileOf(conversation: Conversation, line: ImportLine): Promise<Proposed[]> {
  const { userRevision, metadataRevision } = conversation.state.head;
  const owner = await userIdOf(conversation);
  const wasUserRemoved = userRevision !== undefined && owner === undefined;
  return [
    ...(wasUserRemoved ? [] : claimForUser(owner, line.userId)),
    ...(metadataRevision === undefined ? changeMetadata(undefined, line.metadata) : []),
  ];
}

function sizeOf({ state }: Conversation): Omit<Imported, 'added'> {
  const size = { turns: 0, messages: 0 };
  for (const { turn, messages } of state.transcript.standing(instructionsTurn)) {
    if (turn !== instructionsTurn) size.turns += 1;
    size.messages += messages.length;
  }
  return size;
}
