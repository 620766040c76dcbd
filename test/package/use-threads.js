// An app whose worker threads are killed while they count and summarize. It prints what became of its messages.
import { openTurnlog } from 'turnlog/embedded';

const threads = [];
process.on('worker', (thread) => threads.push(thread));
const turnlog = await openTurnlog({ database: process.argv[2] });
const chat = turnlog.conversation('chat');

/** Kills the first thread that `work` starts, which cannot have finished its task by then. */
async function withCrash(work) {
  const before = threads.length;
  process.once('worker', (thread) => thread.once('online', () => void thread.terminate()));
  const answer = await work();
  if (threads.length < before + 2) throw new Error('No thread was started and replaced.');
  return answer;
}

const rule = 'Never deploy on a Friday.';
const long = { role: 'user', content: `${rule}\n${'The crate went to the dock. '.repeat(4000)}` };
const later = Array.from({ length: 60 }, (_, index) => ({
  role: index % 2 === 0 ? 'assistant' : 'user',
  content: `Crate ${index} is on shelf ${index + 7}.`,
}));
await chat.putConversation({ settings: { autoSummarize: false } });
await withCrash(() => chat.appendMessages({ messages: [long, ...later] }));
await withCrash(() => chat.compact({ wait: true }));

const { messages } = await chat.buildContext({ budget: 2000 });
const { turns } = await chat.listTurns({ limit: 100 });
const { ok } = await chat.verify();
await turnlog.close();
console.log(
  JSON.stringify({
    verified: ok,
    stored: turns.flatMap((turn) => turn.messages).length,
    keepsRule: JSON.stringify(messages).includes(rule),
  }),
);
