import type { TurnlogMiddlewareOptions } from 'turnlog/ai-sdk';
import { type ChatApp, chatApps } from '../adapters/chat-apps.js';
import { useAdapterWorld } from '../adapters/fixtures.js';
import { useOutages } from '../adapters/outage.js';

export const turnsOf = (...questions: string[]) =>
  questions.flatMap((text) => [`user: ${text}`, 'assistant: OK.']);

/** What holds for every adapter alike is tested through one. */
export function useChats() {
  const world = useAdapterWorld();
  const outage = useOutages(world);
  function chat(name: ChatApp['name'] = 'ai 6') {
    const ask = chatApps.find((app) => app.name === name)!.start(world.model.baseUrl);
    return (question: string, options: Partial<TurnlogMiddlewareOptions> = {}) =>
      ask(question, { ...outage.options, ...options });
  }
  /** Each lost message, as its reason and its text. */
  const losses = () =>
    outage.lost.flatMap(({ reason, messages }) =>
      messages.map(({ content }: any) => `${reason}: ${content[0]?.text ?? content[0]?.type}`),
    );
  return {
    world,
    outage,
    chat,
    losses,
    ask: (...args: Parameters<ReturnType<typeof chat>>) => chat()(...args),
  };
}
