import { AIMessage, HumanMessage, trimMessages } from '@langchain/core/messages';
import { END, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { countTokens } from 'gpt-tokenizer';
import { spread, timed } from '../support/timing.js';
import { host, options } from './host.js';

const counts = new Map();
const countOf = ({ content }) =>
  counts.get(content) ?? counts.set(content, countTokens(content) + 4).get(content);
const tokenCounter = (messages) => messages.reduce((sum, message) => sum + countOf(message), 0);
const converted = (messages) =>
  messages.map(({ role, content }) => (role === 'user' ? new HumanMessage(content) : new AIMessage(content)));

/** Both slow down with the history, so each is sampled for so long and no more. */
async function sampled(work) {
  const samples = [];
  for (const end = performance.now() + options.sampleMs; performance.now() < end && samples.length < 100;)
    samples.push(await timed(work));
  return spread(samples);
}

const { default: Sqlite } = await import(options.install.sqlite);
const graph = new StateGraph(MessagesAnnotation)
  .addNode('reply', () => ({}))
  .addEdge(START, 'reply')
  .addEdge('reply', END)
  .compile({ checkpointer: new SqliteSaver(new Sqlite(options.database)) });

host({
  async measure(id, messages, budget) {
    const history = converted(messages);
    tokenCounter(history);
    const trim = await sampled(() =>
      trimMessages(history, { maxTokens: budget, strategy: 'last', startOn: 'human', tokenCounter }),
    );
    // One checkpoint a call is the least that still stores the message.
    const config = { configurable: { thread_id: id }, durability: 'exit' };
    await graph.invoke({ messages: history }, config);
    const append = await sampled(() => graph.invoke({ messages: converted(messages.slice(0, 1)) }, config));
    return { trim, append };
  },
});
