import { expect, it, onTestFinished } from 'vitest';
import { assistant, faultyChain, handle, promptText, rule, storedMessages, user } from '../e2e/fixtures.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { ServerProcess } from '../support/server.js';

it('loses no acknowledged append to kill -9 under load, and duplicates none', async () => {
  const server = await ServerProcess.start();
  onTestFinished(() => server.close());
  const chats = [0, 1, 2, 3].map((index) => handle(() => server, `chat-${index}`));
  const writers = Array.from({ length: 16 }, (_, index) => ({
    name: `w${index}`,
    chat: chats[index % chats.length]!,
    acknowledged: 0,
  }));
  const pair = (name: string, number: number) => [user(`${name} ${number}`), assistant(`${name} ${number}`)];
  // After a crash each writer sends its unanswered request again, which may or may not have been stored.
  const send = async (writer: (typeof writers)[number]) => {
    const { name, chat, acknowledged } = writer;
    await chat.appendMessages({
      messages: pair(name, acknowledged),
      idempotencyKey: `${name} ${acknowledged}`,
    });
    writer.acknowledged++;
  };

  for (let crashes = 1; crashes <= 3; crashes++) {
    const writing = Promise.allSettled(
      writers.map(async (writer) => {
        for (;;) await send(writer);
      }),
    );
    await expect
      .poll(() => Math.min(...writers.map(({ acknowledged }) => acknowledged)), {
        timeout: 60_000,
        interval: 7,
      })
      .toBeGreaterThan(20 * crashes);
    await server.stop('SIGKILL');
    await writing;
    await server.restart();
  }
  await Promise.all(writers.map(send));

  for (const chat of chats) {
    const stored = await storedMessages(chat);
    for (const { name, acknowledged } of writers.filter((writer) => writer.chat === chat)) {
      const own = stored.filter(({ content }) => String(content).startsWith(`${name} `));
      expect(own).toEqual(Array.from({ length: acknowledged }, (_, number) => pair(name, number)).flat());
    }
    expect((await chat.verify()).ok).toBe(true);
  }
});

it('finishes a repair that was killed half way', async () => {
  const model = (await ScriptedModel.start()).next('works', 'held');
  const server = await ServerProcess.start({
    env: {
      TURNLOG_SUMMARIZER: 'openai',
      TURNLOG_SUMMARIZER_MODEL: 'one',
      TURNLOG_SUMMARIZER_BASE_URL: model.baseUrl,
    },
  });
  onTestFinished(() => server.close().finally(() => model.close()));
  const chat = handle(() => server, 'chat');
  const chain = await faultyChain(chat);
  const { repairId } = await chat.repairSummary({
    summaryId: chain[0].summaryId,
    reason: 'It lost the rule.',
    mustInclude: [rule],
  });
  await model.called(2);
  expect(await chat.getRepair({ repairId })).toMatchObject({ status: 'running', rebuilt: [{}] });

  await server.stop('SIGKILL');
  await server.restart();
  await expect
    .poll(async () => (await chat.getRepair({ repairId })).status, { timeout: 60_000 })
    .toBe('succeeded');
  expect((await chat.listSummaries()).summaries.map(({ summaryRevision }) => summaryRevision)).toEqual([
    2, 2, 2,
  ]);
  expect(await promptText(chat)).toContain(rule);
});
