import { describe, expect, it } from 'vitest';
import { bash, logOf, textsOf, type Exchange } from './testing/calls.js';

const report = 'FAIL parses leap years\nAssertionError: expected 28 to be 29\nTests 1 failed | 11 passed';
const exit = (code: number) => `\n\nCommand exited with code ${code}`;
const withoutIds = (...exchanges: Exchange[]) =>
  textsOf(...exchanges).map((text) => text.replace(/ \(\w+\)$/, ''));

describe('a command that fails', () => {
  it.each<Exchange>([
    bash('npm test', report + exit(1)),
    ['Bash', { command: 'npm test' }, `Exit code 1\n\u001b[31m${report}`, true],
    ['shell', { command: ['bash', '-lc', 'npm test'] }, { output: report, metadata: { exit_code: 1 } }],
    ['shell', { command: ['npm', 'test'] }, `Exit code: 1\nWall time: 2 seconds\nOutput:\n${report}`],
    ['exec_command', { cmd: 'npm test' }, `Process exited with code 1\nOutput:\n${report}`],
    [
      'local_shell',
      { action: { type: 'exec', command: ['npm', 'test'] } },
      { stdout: '', stderr: report, exitCode: 1 },
    ],
    [
      'shell',
      { action: { commands: ['npm test'] } },
      { output: [{ stdout: report, outcome: { exit_code: 1 } }] },
    ],
    [
      'run_terminal_cmd',
      { command: 'npm test', is_background: false },
      `Exit code: 1\n\nCommand output:\n${report}`,
    ],
  ])('is logged with its exit code, test and assertion (%#)', (...exchange) => {
    expect(logOf(exchange)).toMatchObject([
      {
        text: 'ran npm test: exit 1, FAIL parses leap years; AssertionError: expected 28 to be 29 (r1)',
        worth: 62,
      },
    ]);
  });

  it.each([
    'npm test',
    'cd app && npm test 2>&1',
    'CI=1 timeout 60 npm run test | tail -20',
    'npm run build && npm test > /dev/null',
  ])('is replaced by a success of %j, also across summaries', (command) => {
    const failed = bash('npm test 2>&1 | tail -5', report);
    const [failure] = logOf(failed);
    expect(failure!.worth).toBe(62);
    const success = logOf(failed, bash(command, 'Tests 12 passed')).filter(
      ({ topic }) => topic === failure!.topic,
    );
    expect(success).toMatchObject([{ text: expect.stringContaining('12 passed (r2)'), worth: 32 }]);
  });

  it('is not replaced by a success of other tests', () => {
    expect(
      logOf(bash('pytest a.py', report), bash('pytest b.py', '3 passed')).map(({ worth }) => worth),
    ).toEqual([62, 32]);
  });

  it('is replaced by a commit with another message, and commits do not replace each other', () => {
    const commits = [
      bash('git commit -m one', `hook failed${exit(1)}`),
      bash('git commit -m two'),
      bash('git commit -m three'),
    ];
    expect(withoutIds(...commits)).toEqual(['ran git commit -m two: ok', 'ran git commit -m three: ok']);
  });

  it('shows a commit message that was passed through a heredoc', () => {
    expect(withoutIds(bash(`git commit -m "$(cat <<'EOF'\nFix leap years\nEOF\n)"`, exit(1)))).toEqual([
      'ran git commit -m "Fix leap years": exit 1',
    ]);
  });

  it('is known by being stopped, or by its last words', () => {
    expect(
      withoutIds(
        bash('serve', 'Listening\nCommand timed out after 30 seconds'),
        bash('./sync', `no route to db${exit(3)}`),
      ),
    ).toEqual([
      'ran serve: failed, Command timed out after 30 seconds',
      'ran ./sync: exit 3, no route to db',
    ]);
  });
});

describe('no failure', () => {
  it.each<[Exchange, string]>([
    [bash('grep -rn leap src', exit(1)), 'ran grep -rn leap src: nothing'],
    [['Bash', { command: 'rg leap src/date.ts' }, 'Exit code 1', true], 'searched src/date.ts'],
    [bash('npm run check | grep error', exit(1)), 'ran npm run check | grep error: no error shown'],
    [bash('cat test.log', report), 'read test.log'],
    [bash('git diff', 'Error: in a comment'), 'ran git diff: Error: in a comment'],
    [bash('npm test', 'Error: logged on purpose\nTests 12 passed'), 'ran npm test: ok, Tests 12 passed'],
    [bash('./report', `Exit code: 0\nOutput:\nERROR rate is low`), 'ran ./report: ok, ERROR rate is low'],
  ])('is seen in %j', (exchange, text) => {
    expect(withoutIds(exchange)).toEqual([text]);
  });
});

describe('the files of a command', () => {
  it.each<[string, ...string[]]>([
    ['echo "a > b" >> notes.md', 'changed notes.md'],
    ["cat > 'my notes.md' <<'EOF'\nrm -rf src > x\nEOF\ncat b.md", 'changed my notes.md', 'read b.md'],
    ['cat <<-EOF | sudo tee -a /etc/hosts\n\ta\n\tEOF', 'changed /etc/hosts'],
    ["sed -i '' 's/a;b/c/' a.ts b.ts", 'changed a.ts', 'changed b.ts'],
    ['sed -i.bak -e s/a/b/ -e s/c/d/ a.ts', 'changed a.ts'],
    ["perl -0pi -e 's/a/b/' a.ts", 'changed a.ts'],
    ["sed -n '1,20p' a.ts", 'read a.ts'],
    ['nl -ba a.ts | head -n 20', 'read a.ts'],
    ['grep -n -A 5 "a.b" a.ts src | head', 'searched a.ts'],
    [
      'cd packages/ui && cp a.ts b.ts /tmp/',
      'copied packages/ui/a.ts to /tmp/a.ts',
      'copied packages/ui/b.ts to /tmp/b.ts',
    ],
    ['git mv a.ts b.ts; rm -rf dist # and > more', 'moved a.ts to b.ts', 'deleted dist'],
    [
      'sed s/a/b/ a.ts > t && mv t a.ts; echo b > t && mv t b.ts',
      'read a.ts',
      'moved t to a.ts',
      'changed t',
      'moved t to b.ts',
    ],
    ['for f in a.ts b.ts; do sed -i s/a/b/ "$f"; done', 'changed a.ts', 'changed b.ts'],
    ['mkdir -p a && \\\n  touch a/b.ts 2>/dev/null', 'changed a/b.ts'],
    ['rm C:\\app\\a.ts', 'deleted C:\\app\\a.ts'],
    ["apply_patch <<'P'\n*** Begin Patch\n*** Add File: a.ts\n+a\n*** End Patch\nP", 'changed a.ts'],
  ])('are found in %j', (command, ...texts) => {
    expect(withoutIds(bash(command))).toEqual(texts);
  });

  it('include those that a script writes', () => {
    const script = "p = 'a.ts'\ns = open(p).read()\nopen(p, 'w').write(s)\nPath('b.ts').write_text(s)";
    expect(withoutIds(bash(`python3 - <<EOF\n${script}\nEOF`)).slice(0, 2)).toEqual([
      'changed a.ts',
      'changed b.ts',
    ]);
    expect(withoutIds(bash(`cat > fix.py <<EOF\n${script}\nEOF\npython3 fix.py`))).toContain('changed a.ts');
  });

  it('are changed only as far as the script is known to have run', () => {
    expect(withoutIds(bash('echo a > a.ts && make > make.log && rm b.ts', exit(2)))).toEqual([
      'changed a.ts',
      'changed make.log',
      'tried to delete b.ts: an earlier command failed',
      'ran make: exit 2',
    ]);
    expect(withoutIds(bash('cp a.ts b.ts', `cp: a.ts: No such file or directory${exit(1)}`))).toEqual([
      'could not copy a.ts to b.ts: cp: a.ts: No such file or directory',
    ]);
  });
});

describe('the worth of a command', () => {
  it.each<[string, number]>([
    ['git -C app push origin main', 68],
    ['git commit -m "$(cat <<\'EOF\'\nFix "leap" years (again)\nEOF\n)"', 68],
    ['yes | npm install zod', 68],
    ['kubectl apply -f app.yaml', 68],
    ['curl -X DELETE example.com/users/7', 68],
    ['find . -name "*.ts" | xargs sed -i s/a/b/', 68],
    ['npm publish --dry-run', 32],
    ['pytest -k delete', 32],
    ['git --no-pager log', 15],
    ['ls -la src', 15],
  ])('%j is %i', (command, worth) => {
    expect(logOf(bash(command))).toMatchObject([{ worth }]);
  });
});
