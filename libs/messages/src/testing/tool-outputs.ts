const noise = (name: string) =>
  Array.from({ length: 40 }, (_, index) => `  ✓ ${name} handles error case ${index} (3 ms)`).join('\n');

/** A report in the middle of a long run. */
export const amidNoise = (report: string, exitCode = 1) =>
  `Running the suite in /srv/app\n${noise('clock')}\n${report}\n${noise('zone')}\nFinished in 4.2s\n\nCommand exited with code ${exitCode}`;

/** What each tool prints when it fails, and the words that a reader needs from that. */
export const failureReports: Record<string, { report: string; needed: string[] }> = {
  vitest: {
    report:
      '\u001b[31m FAIL \u001b[39m src/date.spec.ts > parses leap years\nAssertionError: expected 28 to be 29\n ❯ src/date.spec.ts:14:22\n Tests  1 failed | 80 passed (81)',
    needed: ['parses leap years', 'expected 28 to be 29'],
  },
  jest: {
    report:
      'FAIL src/date.test.js\n  ● dates › parses leap years\n\n    expect(received).toBe(expected)\n\n    Expected: 29\n    Received: 28\n\nTests:       1 failed, 80 passed, 81 total',
    needed: ['parses leap years', 'Expected: 29', 'Received: 28'],
  },
  mocha: {
    report:
      '  80 passing (2s)\n  1 failing\n\n  1) dates\n       parses leap years:\n     AssertionError [ERR_ASSERTION]: 28 == 29\n      at Context.<anonymous> (test/date.js:9:12)',
    needed: ['parses leap years', '28 == 29'],
  },
  tap: {
    report: 'not ok 4 - parses leap years\n  ---\n  expected: 29\n  actual: 28\n  ...\n# fail 1',
    needed: ['parses leap years', 'expected: 29', 'actual: 28'],
  },
  pytest: {
    report:
      '>       assert days(2024, 2) == 29\nE       assert 28 == 29\n\nFAILED tests/test_date.py::test_leap_years\n===== 1 failed, 80 passed in 0.4s =====',
    needed: ['test_leap_years', 'assert 28 == 29'],
  },
  unittest: {
    report:
      'FAIL: test_leap_years (tests.DateTest)\nTraceback (most recent call last):\n  File "t.py", line 9, in test_leap_years\nAssertionError: 28 != 29\nFAILED (failures=1)',
    needed: ['test_leap_years', '28 != 29'],
  },
  go: {
    report: '--- FAIL: TestLeapYears (0.00s)\n    date_test.go:14: got 28, want 29\nFAIL',
    needed: ['TestLeapYears', 'got 28, want 29'],
  },
  cargo: {
    report:
      "test date::leap_years ... FAILED\nthread 'date::leap_years' panicked at src/date.rs:14:9:\nassertion `left == right` failed\n  left: 28\n right: 29",
    needed: ['date::leap_years', 'left: 28', 'right: 29'],
  },
  rspec: {
    report:
      '     Failure/Error: expect(days).to eq(29)\n81 examples, 1 failure\nrspec ./spec/date_spec.rb:9 # parses leap years',
    needed: ['parses leap years', 'eq(29)'],
  },
  tsc: {
    report:
      "src/date.ts(14,3): error TS2304: Cannot find name 'leap'.\nnpm error Lifecycle script `build` failed",
    needed: ['src/date.ts(14,3)', "Cannot find name 'leap'"],
  },
  gcc: {
    report: "date.c:14:3: error: expected ';' before 'return'\nmake: *** [Makefile:4: date.o] Error 1",
    needed: ['date.c:14:3', "expected ';'"],
  },
  rustc: { report: 'error[E0308]: mismatched types\n --> src/date.rs:14:9', needed: ['mismatched types'] },
  eslint: {
    report: "  14:3  error  'leap' is not defined  no-undef\n\n✖ 1 problem (1 error, 0 warnings)",
    needed: ["'leap' is not defined"],
  },
  shell: { report: 'bash: line 1: pytset: command not found', needed: ['pytset: command not found'] },
};
