import { expect, it } from 'vitest';
import { runNode } from '../cli/run.js';
import { useAdapterWorld } from './fixtures.js';

const world = useAdapterWorld();

it.each(['chat-loop', 'ai-sdk', 'langchain', 'openai-agents'])('examples/%s.mjs remembers', async (name) => {
  const env = {
    TURNLOG_URL: world.options.turnlog.url,
    OPENAI_BASE_URL: world.model.baseUrl,
    OPENAI_API_KEY: 'none',
  };
  world.model.next({ text: 'Noted.' }, { text: 'It is 4412.' });
  const ran = await runNode([`examples/${name}.mjs`], { env, input: 'My locker is 4412.\nWhich locker?\n' });
  expect(ran).toMatchObject({ code: 0, stdout: 'Noted.\nIt is 4412.\n' });
  expect(JSON.stringify(world.model.requests.at(-1))).toMatch(/My locker is 4412.*Noted.*Which locker/);
});
