import { expect, it, onTestFinished } from 'vitest';
import { TestServer } from '../support/server.js';
import { fleet, promptOf, reason, refund } from '../sweeps/fixtures.js';
import { turnlog } from './run.js';

it('reports unless told otherwise, invalidates, and shows both in the list and the feed', async () => {
  const server = await TestServer.start({ env: { TURNLOG_WORKERS: '0' } });
  onTestFinished(() => server.close());
  const run = (...args: string[]) => turnlog(args, { env: { TURNLOG_URL: server.url } });
  await fleet(server.client, 22);
  const chat = server.client.conversation('bad-0');
  await promptOf(chat, true);

  const [reported, noFilter, noReason] = await Promise.all([
    run('sweep', '--summarizer-version', 'bad', '--url', server.url),
    run('sweep'),
    run('sweep', '--text', refund, '--action', 'invalidate'),
  ]);
  expect(reported.code).toBe(0);
  expect(reported.stdout).toMatch(
    /22 summaries in 22 conversations[^]*1 recorded prompt[^]*For the rest: turnlog sweep show swp_/,
  );
  for (const printed of [reported.stdout, reported.stderr])
    expect(printed).toContain(` --url ${server.url}\n`);
  expect(noFilter).toMatchObject({ code: 2, stderr: expect.stringContaining('--summarizer-version') });
  expect(noReason).toMatchObject({ code: 2, stderr: expect.stringContaining('--reason') });
  expect((await promptOf(chat)).text).toContain(refund);

  const invalidated = await run(
    'sweep',
    '--text',
    refund,
    '--action',
    'invalidate',
    '--reason',
    reason,
    '--json',
  );
  const sweep = JSON.parse(invalidated.stdout);
  expect(sweep).toMatchObject({ status: 'succeeded', conversations: 22, examined: 44 });
  expect((await promptOf(chat)).text).not.toContain(refund);

  const [listed, shown, cancelled, feed] = await Promise.all([
    run('sweep', 'list'),
    run('sweep', 'show', sweep.sweepId, '--json'),
    run('sweep', 'cancel', sweep.sweepId),
    run('feed', '--from', '26'),
  ]);
  expect(listed.stdout).toMatch(/invalidate +succeeded +22 .*a text.*\n.*report .*version bad/);
  expect(JSON.parse(shown.stdout)).toMatchObject({ ...sweep, findings: { length: 22 } });
  expect(cancelled.stdout).toMatch(/Status +succeeded/);
  expect(feed.stdout).toMatch(/^REVISION.*\n +26 .*SweepEnded .*"conversations":22.*\n$/);
});
