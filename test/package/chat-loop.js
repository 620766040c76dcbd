// A chat loop through the entry point that is named. It prints the milliseconds from its start to its first prompt.
import assert from 'node:assert/strict';

const { openTurnlog, Turnlog } = await import(process.argv[2]);
const turnlog = openTurnlog ? await openTurnlog({ database: `chat-${process.pid}.db` }) : new Turnlog();
const chat = turnlog.conversation(`chat-${process.pid}`);
const model = (messages) => ({ role: 'assistant', content: /\d+/.exec(JSON.stringify(messages))?.[0] });

for (const [turn, content] of ['My locker is 4412.', 'Which locker?'].entries()) {
  const prompt = await chat.buildContext({ budget: 8000, append: { messages: [{ role: 'user', content }] } });
  if (turn === 0) console.log(performance.now());
  const reply = model(prompt.messages);
  await chat.appendMessages({ messages: [reply], receiptId: prompt.receipt.receiptId });
  assert.equal(reply.content, '4412');
}
