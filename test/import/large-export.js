// Imports a generated ChatGPT export into a server of its own, and prints the peak memory of both processes.
// Usage, after a build, on Linux: node test/import/large-export.js [MEGABYTES]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';

const bytes = Number(process.argv[2] ?? 500) * 1e6;
const command = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));
const words = readFileSync(new URL('../../docs/reference/concepts.md', import.meta.url), 'utf8').split(/\s+/);
let seed = 1;
const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
const prose = (length) => Array.from({ length }, () => words[random(words.length)]).join(' ');

/** One chat in 500 has 3,000 messages. */
function conversation(number) {
  const size = number % 500 === 499 ? 3000 : 2 + 2 * random(30);
  const mapping = { m0: { id: 'm0', message: null, parent: null } };
  for (let at = 1; at <= size; at++) {
    const [role, length] = at % 2 ? ['user', 5 + random(80)] : ['assistant', 50 + random(600)];
    const message = {
      id: `m${at}`,
      author: { role },
      create_time: 1_700_000_000 + at,
      content: { content_type: 'text', parts: [prose(length)] },
      status: 'finished_successfully',
      recipient: 'all',
    };
    mapping[message.id] = { id: message.id, message, parent: `m${at - 1}` };
  }
  return { conversation_id: `chat-${number}`, title: prose(4), current_node: `m${size}`, mapping };
}

function* exportText() {
  for (let [number, written] = [0, 0]; written < bytes; number++) {
    const piece = (number === 0 ? '[' : ',') + JSON.stringify(conversation(number));
    written += Buffer.byteLength(piece);
    yield piece;
  }
  yield ']';
}

const folder = mkdtempSync(join(tmpdir(), 'turnlog-export-'));
const file = join(folder, 'conversations.json');
const env = { TURNLOG_DATABASE: join(folder, 'turnlog.db'), TURNLOG_PORT: '0', TURNLOG_LOG_LEVEL: 'silent' };
const server = spawn(process.execPath, [command, 'serve', '--json'], { env });
try {
  await pipeline(exportText(), createWriteStream(file));
  const { url } = JSON.parse(String((await once(server.stdout, 'data'))[0]));
  const atExit = `data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))`;
  const startedAt = performance.now();
  const run = spawn(process.execPath, ['--import', atExit, command, 'import', file, '--json', '--url', url], {
    env: {},
  });
  const [output, notes] = await Promise.all([text(run.stdout), text(run.stderr)]);
  const { conversations, skipped } = JSON.parse(output);
  const megabytes = (kibibytes) => Math.round((Number(kibibytes) * 1024) / 1e6);
  console.log({
    exportMb: Math.round(statSync(file).size / 1e6),
    conversations: conversations.length,
    messages: conversations.reduce((sum, { added }) => sum + added, 0),
    skipped: skipped.length,
    seconds: Math.round((performance.now() - startedAt) / 1000),
    commandPeakMb: megabytes(notes.trim().split('\n').at(-1)),
    serverPeakMb: megabytes(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]),
  });
} finally {
  server.kill();
  await once(server, 'close');
  rmSync(folder, { recursive: true });
}
