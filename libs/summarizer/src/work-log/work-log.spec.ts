import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countTokens } from '#messages';
import { bash, logOf, textsOf, type Exchange } from './testing/calls.js';

const path = 'src/theme.ts';
const edit: Exchange = [
  'Edit',
  { file_path: path, old_string: 'a', new_string: 'b' },
  'The file has been updated.',
];
const failedEdit: Exchange = [
  'Edit',
  edit[1],
  '<tool_use_error>String to replace not found in file.</tool_use_error>',
  true,
];
const read: Exchange = ['Read', { file_path: path }, 'export const theme = 1;'];
const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-a\n+b\n*** End Patch`;

describe('tools for files', () => {
  it.each<[string, unknown]>([
    ['Write', { file_path: path, content: 'a' }],
    ['MultiEdit', { file_path: path, edits: [{ old_string: 'a', new_string: 'b' }] }],
    ['NotebookEdit', { notebook_path: path, new_source: 'a' }],
    ['str_replace_editor', { command: 'str_replace', path, old_str: 'a', new_str: 'b' }],
    ['str_replace_based_edit_tool', { command: 'create', path, file_text: 'a' }],
    ['edit_file', { target_file: path, instructions: 'Fix it.', code_edit: 'a' }],
    ['search_replace', { file_path: path, old_string: 'a', new_string: 'b' }],
    ['replace_in_file', { path, diff: 'a' }],
    ['mcp__filesystem__write_file', { path, content: 'a' }],
    ['use_mcp_tool', { server_name: 'fs', tool_name: 'write_file', arguments: { path, content: 'a' } }],
    ['push_files', { repo: 'app', files: [{ path, content: 'a' }] }],
    ['apply_patch', { input: patch }],
    ['apply_patch', patch],
    ['apply_patch', { operation: { type: 'update_file', path, diff: '@@' } }],
    ['apply_diff', { diff: `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@` }],
    ['shell', { command: ['apply_patch', patch] }],
    ['datei', { filePath: path, content: 'a' }],
  ])('log a change by %s %j', (name, input) => {
    expect(logOf([name, input, 'Done.'])).toMatchObject([{ text: `changed ${path} (c1)`, worth: 68 }]);
  });

  it.each<[string, unknown]>([
    ['Read', { file_path: path, offset: 10 }],
    ['str_replace_based_edit_tool', { command: 'view', path }],
    ['read_file', { target_file: path, should_read_entire_file: true }],
    ['read_multiple_files', { paths: [path] }],
    ['view_file', { AbsolutePath: path }],
  ])('log a read by %s', (name, input) => {
    expect(logOf([name, input, 'text'])).toMatchObject([{ text: `read ${path} (r1)`, worth: 48 }]);
  });

  it('log each file of a patch, and moves and deletions', () => {
    const input =
      '*** Begin Patch\n*** Add File: a.ts\n+a\n*** Delete File: b.ts\n*** Update File: c.ts\n*** Move to: d.ts\n*** End Patch';
    expect(
      textsOf(
        ['apply_patch', { input }, 'Done!'],
        ['move_file', { source: 'e.ts', destination: 'f.ts' }, 'ok'],
        ['delete_file', { path: 'a.ts' }, 'ok'],
      ),
    ).toEqual([
      'deleted b.ts (c1)',
      'moved c.ts to d.ts (c1)',
      'moved e.ts to f.ts (c2)',
      'deleted a.ts (c3)',
    ]);
  });

  it('never let a read or a failed edit replace a change, also across summaries', () => {
    expect(textsOf(edit, read, failedEdit, read)).toEqual([
      `changed ${path} (c1)`,
      `could not change ${path}: String to replace not found in file. (r3)`,
    ]);
    const [changed, ...others] = [edit, read, failedEdit].map((call) => logOf(call)[0]!.topic);
    expect(others).not.toContain(changed);
  });

  it('forget a failed edit once one succeeds, however the path is spelled', () => {
    expect(textsOf(read, failedEdit, ['write', { path: `./${path}`, content: 'a' }, 'ok'])).toEqual([
      `changed ./${path} (c3)`,
    ]);
  });

  it.each([
    'Could not find the exact text in src/theme.ts.',
    'ERROR:\nNo replacement was performed, old_str did not appear verbatim.',
    'Found 2 occurrences of the text. The text must be unique.',
    "[replace_in_file for 'src/theme.ts'] Result:\nThe tool execution failed with the following error: no match",
    "The user doesn't want to proceed with this tool use.",
    '{"success":false,"message":"locked"}',
    '{"output":"Invalid Context 0","metadata":{"exit_code":1}}',
  ])('know an edit failed from %j alone', (result) => {
    expect(textsOf(['edit', edit[1], result])).toEqual([
      expect.stringMatching(/^could not change src\/theme.ts: \w/),
    ]);
  });

  it('do not claim a change that was never answered', () => {
    expect(textsOf(['Edit', edit[1]])).toEqual([`tried to change ${path}: no result (c1)`]);
  });

  it.each([
    'throw new Error("failed");\nFAIL is printed\nExit code 1',
    `Error: the first line of a log\n${'and more\n'.repeat(100)}`,
    '{"error":"Oops","title":"Home","close":"Close"}',
  ])("do not take a file's content for a failure (%#)", (content) => {
    expect(textsOf(['Read', { file_path: path }, content])).toEqual([`read ${path} (r1)`]);
  });

  it('rank a search of a directory below all else', () => {
    expect(logOf(['Grep', { pattern: 'leap', path: 'src' }, 'src/date.ts'])).toMatchObject([
      { text: 'Grep(leap, src): src/date.ts (r1)', worth: 15 },
    ]);
  });
});

describe('plans', () => {
  const todos = (...statuses: string[]): Exchange => [
    'TodoWrite',
    {
      todos: statuses.map((status, index) => ({ content: `Move module ${index} to the new parser`, status })),
    },
    'Todos have been modified.',
  ];

  it('keep only the latest, whichever tool made it', () => {
    const plan = [
      { step: 'Read', status: 'completed' },
      { step: 'Fix', status: 'in_progress' },
      { step: 'Test', status: 'pending' },
    ];
    expect(logOf(todos('pending'), ['update_plan', { plan }, 'Plan updated'])).toMatchObject([
      {
        text: 'plan: [done] Read; [doing] Fix; [to do] Test (c2)',
        worth: 69,
        topic: logOf(todos())[0]!.topic,
      },
    ]);
  });

  it('count the finished steps of a long one, and name the open ones', () => {
    expect(textsOf(todos(...Array<string>(30).fill('completed'), 'pending'))).toEqual([
      'plan: 30 of 31 steps done; [to do] Move module 30 to the new parser (c1)',
    ]);
    expect(countTokens(textsOf(todos(...Array<string>(300).fill('pending')))[0]!)).toBeLessThan(150);
  });

  it('are read from a checklist, and are not replaced by one that was refused', () => {
    expect(
      textsOf(
        ['update_todo_list', { todos: '[x] Read\n[ ] Fix' }, 'ok'],
        ['update_plan', { plan: ['Rest'] }, 'No.', true],
      ),
    ).toEqual(['plan: [done] Read; [to do] Fix (c1)', 'plan, refused: [to do] Rest (c2)']);
  });

  it("are not a customer's plan", () => {
    expect(textsOf(['change_plan', { plan: 'premium' }, 'ok'])).toEqual(['change_plan(premium): ok (r1)']);
  });
});

describe('other tools', () => {
  const book = (amount: number, result: unknown): Exchange => [
    'book_table',
    { guest_id: 'g_7', amount },
    result,
  ];

  it('give the telling fields of a record, each with what it belongs to', () => {
    const order = {
      order_id: 'W42',
      created_at: '2026-01-01T10:00:00Z',
      status: 'shipped',
      note: null,
      items: [
        { sku: 'LAMP1', price: 30 },
        { sku: 'DESK2', price: 210 },
      ],
    };
    const [line] = logOf(['get_order', { order_id: 'W42' }, order]);
    expect(line!.text).toMatch(
      /^get_order\(W42\): .*status shipped, items \(LAMP1, price 30; DESK2, price 210\) \(r1\)$/,
    );
    expect(line!.worth).toBe(46);
  });

  it('say how many results they leave out, and when there are none', () => {
    const rooms = Array.from({ length: 40 }, (_, index) => ({ id: `R${index}`, price: 90 + index }));
    expect(
      textsOf(['search_rooms', { city: 'Oslo' }, rooms], ['search_rooms', { city: 'Bodø' }, []]),
    ).toEqual([
      expect.stringMatching(/^search_rooms\(Oslo\): R0, price 90; R1, price 91; .*; 3\d more \(r1\)$/),
      'search_rooms(Bodø): nothing (r2)',
    ]);
  });

  it('keep every change, and a failure until the next success', () => {
    const failed = book(5, 'Error: the deposit is 20');
    expect(logOf(failed)).toMatchObject([
      { text: 'book_table(guest_id g_7, amount 5) failed: the deposit is 20 (r1)', worth: 62 },
    ]);
    expect(
      logOf(failed, book(20, { id: 'B1' }), book(20, { id: 'B2' }), book(20, { error: { message: 'Full' } })),
    ).toMatchObject([
      { text: expect.stringContaining(': id B1'), worth: 68 },
      { text: expect.stringContaining(': id B2'), worth: 68 },
      { text: expect.stringContaining('failed: Full'), worth: 62 },
    ]);
  });

  it('replace a look-up by the same one', () => {
    expect(
      textsOf(
        ['get_job', '{"id":"j1","queue":"q"}', 'running'],
        ['get_job', '{"queue": "q", "id": "j1"}', 'finished'],
      ),
    ).toEqual(['get_job(q, j1): finished (r2)']);
  });

  it.each<[string, unknown, number]>([
    ['WebFetch', { url: 'https://example.com/docs', prompt: 'Summarize it.' }, 36],
    ['web_search', { query: 'update users set in SQL' }, 36],
    ['http_request', { method: 'POST', path: '/v1/users', content: 'a' }, 68],
    ['query', { sql: 'DELETE FROM users' }, 68],
    ['query', { sql: 'SELECT 1' }, 36],
    ['mcp__slack__post_message', { channel: 'ops', text: 'Hello' }, 68],
    ['write_stdin', { chars: '' }, 36],
    ['get_post', { slug: 'hello' }, 36],
  ])('tell a change from a look-up: %s %j', (name, input, worth) => {
    expect(logOf([name, input, 'A page that tells of an error.'])).toMatchObject([{ worth }]);
  });

  it('read the output of a tool that runs tests without a shell', () => {
    const run = (end: string): Exchange => [
      'run_tests',
      { path: 'src' },
      `${'ok a test\n'.repeat(200)}${end}`,
    ];
    const failed = run('FAIL parses leap years\nError: no 29th\n1 failed, 200 passed');
    expect(logOf(failed)).toMatchObject([
      { text: 'run_tests(src) failed: FAIL parses leap years; Error: no 29th (r1)', worth: 62 },
    ]);
    expect(logOf(run('201 passed'))).toMatchObject([
      { text: 'run_tests(src): 201 passed (r1)', topic: logOf(failed)[0]!.topic },
    ]);
    expect(textsOf(['get_test_log', { id: 'j1' }, failed[2]])[0]).not.toContain('failed');
  });

  it('do not round a long id', () => {
    expect(textsOf(['get_post', '{"id":1234567890123456789}', '{"reply_to":9876543210987654321}'])).toEqual([
      'get_post(1234567890123456789): reply_to 9876543210987654321 (r1)',
    ]);
  });

  it.each(['memory_search', 'mcp__turnlog__memory_read', 'turnlog-memory_expand_summary', 'think'])(
    'give no line for %s',
    (name) => {
      expect(logOf([name, { query: 'code' }, 'The code is 5521.'])).toEqual([]);
    },
  );

  it.each<Exchange>([
    ['log_in', { user: 'mia', password: 'hunter2' }, { session: { accessToken: 'hunter2', user: 'mia' } }],
    ['connect', { options: { api_key: 'hunter2', host: 'db' } }, 'Connected with token=hunter2'],
    ['fetch', { url: 'https://mia:hunter2@example.com/?api_key=hunter2&q=1' }, 'ok'],
    ['fetch', '{"password": "hunter2", "cut', 'ok'],
    bash('curl -u mia:hunter2 -H "Authorization: Bearer hunter2hunter2" example.com'),
    bash('DB_PASSWORD=hunter2 deploy --token hunter2 --password="hunter2 hunter2"'),
    bash('printenv', 'GITHUB_TOKEN=hunter2'),
  ])('copy no secret (%#)', (...exchange) => {
    const lines = logOf(exchange);
    expect(lines).toHaveLength(1);
    expect(JSON.stringify(lines)).not.toContain('hunter2');
  });
});

describe('a work log', () => {
  it('has short, well-formed lines with one for each topic, whatever the calls are', () => {
    const piece = fc.constantFrom(
      ...'cat sed -i rm cp cd git commit a/b.ts x EOF Error: FAIL > >> | && ; << ( ) $( " \' \\ ` # for in bash -c'.split(
        ' ',
      ),
      '\n',
      '\u2028',
      '\ud83d',
      '\u001b[31m',
      '\0',
      '漢'.repeat(99),
      'word '.repeat(99),
      'Exit code 1\n',
    );
    const text = fc.array(piece, { maxLength: 30, size: 'max' }).map((pieces) => pieces.join(' '));
    const value = fc.oneof(text, fc.jsonValue());
    const key = fc.constantFrom(
      'command',
      'command',
      'path',
      'content',
      'todos',
      'id',
      'url',
      'input',
      'source',
      'to',
      '__proto__',
    );
    const name = fc.oneof(
      fc.constantFrom('Bash', 'Bash', 'read', 'write', 'move', 'get_x', 'book', ''),
      text,
    );
    const exchange = fc.tuple(
      name,
      fc.oneof(fc.dictionary(key, value), value),
      fc.option(value, { nil: undefined }),
      fc.boolean(),
    );
    fc.assert(
      fc.property(fc.array(exchange), (exchanges) => {
        const lines = logOf(...exchanges);
        expect(new Set(lines.map(({ topic }) => topic)).size).toBe(lines.length);
        for (const line of lines) {
          expect(line.text).toMatch(/^[^\p{Cc}\p{Surrogate}\u2028\u2029]+ \([cr]\d+\)$/u);
          // A path is cut much later than other text, and a move has two.
          const isLong = /^(?:plan|could not|tried|changed|deleted|moved|copied|read|searched)/.test(
            line.text,
          );
          expect(countTokens(line.text)).toBeLessThan(isLong ? 200 : 85);
        }
      }),
      { seed: 7, numRuns: 200 },
    );
  });

  it('finds an error in the middle of a huge output', () => {
    const half = 'compiled one more module\n'.repeat(200_000);
    const huge = bash('make', `${half}date.c:1:1: error: no leap\n${half}`);
    expect(textsOf(huge)).toEqual(['ran make: failed, date.c:1:1: error: no leap (r1)']);
  });
});
