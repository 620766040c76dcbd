import type { Turnlog } from '#client';
import { redactedUserText } from '../audit/erase.js';
import { commandLine } from '../terminal/text.js';
import { messagesText, ran, type Scene } from './scene.js';
import { allergy, dinnerQuestion, lunchChat } from './script.js';

const settings = { userMemory: true, budget: 600 };
const reason = 'Asked to forget';

/** A new chat knows an allergy from an earlier one, until it is redacted. Every id begins with `prefix`. */
export async function* playReturningUser(turnlog: Turnlog, prefix: string): AsyncGenerator<Scene> {
  const userId = `${prefix}-alice`;
  const lunch = turnlog.conversation(`${prefix}-lunch`);
  const dinner = turnlog.conversation(`${prefix}-dinner`);
  for (const chat of [lunch, dinner]) await chat.putConversation({ userId, settings });

  await lunch.appendMessages({ messages: lunchChat });
  await lunch.compact({ wait: true });
  yield {
    title: 'Another story. With user memory on, Alice mentions an allergy.',
    shown: messagesText(lunchChat),
    claims: {},
  };

  const before = await dinner.buildContext({ append: { messages: [dinnerQuestion] } });
  yield {
    title: 'She opens a new chat. This is its first prompt.',
    shown: messagesText(before.messages),
    claims: {
      'The new chat knows the allergy': holdsAllergy(before),
      'The receipt names the chat and the turn where she said it': before.receipt.parts.some(
        (part) =>
          part.kind === 'memory' && part.conversationId === lunch.conversationId && part.firstTurn === 1,
      ),
    },
  };

  const redacted = await turnlog.redactUser({ userId, text: allergy, reason });
  const after = await dinner.buildContext();
  const replayed = await dinner.getReceipt({ receiptId: before.receipt.receiptId ?? '' });
  const command = commandLine('redact', '--user', userId, '--text', allergy, '--reason', reason);
  yield {
    title: 'She asks to have it erased. The same request now gives this prompt.',
    shown: `${ran(command, redactedUserText(redacted))}\n\n${messagesText(after.messages)}`,
    claims: {
      'The new chat no longer knows the allergy': !holdsAllergy(after),
      'The earlier prompt replays without it, marked as not exact':
        !holdsAllergy(replayed) && !replayed.exact,
    },
  };
}

function holdsAllergy({ messages }: { messages: readonly object[] }): boolean {
  return JSON.stringify(messages).includes(allergy);
}
