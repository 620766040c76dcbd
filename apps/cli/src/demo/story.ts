import type { ConversationHandle, Item, Prompt } from '#client';
import { driftText, explanationText, repairCommand } from '../summaries/diagnose.js';
import { drawTree } from '../summaries/draw-tree.js';
import { repairText } from '../summaries/repair.js';
import { commandLine } from '../terminal/text.js';
import { messagesText, ran, type Scene } from './scene.js';
import { exchanges, faultySummaries, question, rule } from './script.js';

const budget = 600;
const phrase = 'needs approval';

interface Loss {
  readonly faultyId: string;
  /** The prompt that went out without the rule. */
  readonly before: Prompt;
}

/** Loses a rule in a summary, finds it, and repairs it. */
export async function* playStory(chat: ConversationHandle): AsyncGenerator<Scene> {
  yield* findAndRepair(chat, yield* loseTheRule(chat));
}

/** Plays the first half of the story without printing it, so that the user can do the repair. */
export async function leaveUnrepaired(chat: ConversationHandle): Promise<void> {
  for await (const _scene of loseTheRule(chat));
}

async function* loseTheRule(chat: ConversationHandle): AsyncGenerator<Scene, Loss> {
  const { conversationId } = chat;
  await chat.putConversation({
    instructions: 'You are a release assistant.',
    settings: { autoSummarize: false, strategy: 'summary', keepTurns: 2, budget },
  });
  const messages = exchanges.flatMap(([asked, answered]) => [
    { role: 'user', content: asked },
    { role: 'assistant', content: answered },
  ]);
  const { historyRevision, lastTurn } = await chat.appendMessages({ messages });
  yield {
    title: 'A user states a rule, and the chat goes on.',
    shown: `${messagesText(messages.slice(0, 2))}\n… and ${lastTurn - 1} more turns`,
    claims: {},
  };

  const chain = await publishChain(chat, historyRevision);
  const faultyId = chain[0]?.summaryId ?? '';
  yield {
    title: "The app's own summarizer drops the rule. Two later summaries build on that one.",
    shown: ran(commandLine('summaries', conversationId), drawTree(chain)),
    claims: {},
  };

  const before = await chat.buildContext({ append: { messages: [{ role: 'user', content: question }] } });
  yield {
    title: 'The user asks about production. This is all that the model is told.',
    shown: messagesText(before.messages),
    claims: { 'The prompt lacks the rule': !holdsRule(before) },
  };
  return { faultyId, before };
}

async function* findAndRepair(chat: ConversationHandle, { faultyId, before }: Loss): AsyncGenerator<Scene> {
  const { conversationId } = chat;
  const explained = await chat.explain({ text: phrase });
  const { lost } = await chat.drift();
  yield {
    title: 'Why did it forget?',
    shown: [
      ran(commandLine('explain', conversationId, phrase), explanationText(explained)),
      ran(commandLine('drift', conversationId), driftText(lost)),
    ].join('\n\n'),
    claims: {
      'Explain names turn 1 and the faulty summary':
        explained.cause === 'summary_dropped' &&
        explained.summaryId === faultyId &&
        explained.sourceTurns[0] === 1,
      'Drift finds the rule unasked': lost.some(
        ({ summaryId, quote }) => summaryId === faultyId && quote.includes(rule),
      ),
    },
  };

  const repair = await chat.repairSummary({
    summaryId: faultyId,
    reason: 'Lost a constraint',
    mustInclude: [rule],
    wait: true,
  });
  const { summaries } = await chat.listSummaries();
  yield {
    title: 'One repair rebuilds the summary from its turns, then both dependents.',
    shown: ran(repairCommand(conversationId, faultyId, [rule]), repairText(repair)),
    claims: {
      'All three summaries are valid, at revision 2':
        repair.status === 'succeeded' &&
        summaries.filter((one) => one.status === 'valid' && one.summaryRevision === 2).length === 3,
      'The repair counts the one prompt that the fault reached': repair.affectedPrompts === 1,
    },
  };

  const after = await chat.buildContext();
  const replayed = await chat.getReceipt({ receiptId: before.receipt.receiptId ?? '' });
  yield {
    title: 'The same request now gives this prompt.',
    shown: messagesText(after.messages),
    claims: {
      [`The prompt holds the rule, in ${after.tokens} of ${budget} tokens`]:
        holdsRule(after) && after.tokens <= budget,
      'The faulty prompt still replays exactly':
        replayed.exact && JSON.stringify(replayed.messages) === JSON.stringify(before.messages),
      'The log verifies': (await chat.verify()).ok,
    },
  };
}

/** A rolling chain, as apps keep one: each summary reads the one before and the turns since. */
async function publishChain(
  chat: ConversationHandle,
  sourceHistoryRevision: number,
): Promise<Item<'listSummaries'>[]> {
  const chain: Item<'listSummaries'>[] = [];
  for (const { lastTurn, text } of faultySummaries) {
    const inputs = chain.slice(-1).map(({ summaryId, summaryRevision }) => ({ summaryId, summaryRevision }));
    chain.push(
      await chat.publishSummary({
        firstTurn: 1,
        lastTurn,
        text,
        inputs,
        sourceHistoryRevision,
        summarizerVersion: 'careless-v1',
      }),
    );
  }
  return chain;
}

function holdsRule({ messages }: Prompt): boolean {
  return JSON.stringify(messages).includes(rule);
}
