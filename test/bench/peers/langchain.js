import { AIMessage, HumanMessage, trimMessages } from '@langchain/core/messages';
import { END, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { countTokens } from 'gpt-tokenizer';
import { conversation } from '../corpus.js';
import { spread, timed } from '../timing.js';
import { openSqlite } from './sqlite.cjs';

const { database, lengths, budget } = JSON.parse(process.argv[2]);
/** Both slow down with the history, so each is sampled for so long and no more. */
const sampleMs = 5000;

const counts = new Map();
const countOf = ({ content }) =>
  counts.get(content) ?? counts.set(content, countTokens(content) + 4).get(content);
const tokenCounter = (messages) => messages.reduce((sum, message) => sum + countOf(message), 0);
const converted = (messages) =>
  messages.map(({ role, content }) => (role === 'user' ? new HumanMessage(content) : new AIMessage(content)));

async function sampled(work) {
  const samples = [];
  for (const end = performance.now() + sampleMs; performance.now() < end && samples.length < 100;)
    samples.push(await timed(work));
  return spread(samples);
}

const sqlite = openSqlite(database);
const graph = new StateGraph(MessagesAnnotation)
  .addNode('reply', () => ({}))
  .addEdge(START, 'reply')
  .addEdge('reply', END)
  .compile({ checkpointer: new SqliteSaver(sqlite) });

const [trim, checkpoint] = [[], []];
for (const turns of lengths) {
  const text = conversation(turns);
  const history = converted(text.turns(turns));
  tokenCounter(history);
  trim.push(
    await sampled(() =>
      trimMessages(history, { maxTokens: budget, strategy: 'last', startOn: 'human', tokenCounter }),
    ),
  );
  // One checkpoint a call is the least that still stores the message.
  const config = { configurable: { thread_id: `chat-${turns}` }, durability: 'exit' };
  await graph.invoke({ messages: history }, config);
  checkpoint.push(await sampled(() => graph.invoke({ messages: converted([text.question()]) }, config)));
}
console.log(
  JSON.stringify({
    trim,
    checkpoint,
    synchronous: ['OFF', 'NORMAL', 'FULL'][sqlite.pragma('synchronous', { simple: true })],
  }),
);
