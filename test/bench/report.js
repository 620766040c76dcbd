const number = (value) => Number(value.toPrecision(3)).toLocaleString('en');
const pair = (figures) => (figures ? `${number(figures.p50)} / ${number(figures.p99)}` : 'not run');
const table = (rows) =>
  [rows[0], rows[0].map(() => '---'), ...rows.slice(1)].map((row) => `| ${row.join(' | ')} |`).join('\n');

export function seriesOf({ latency, mastra, langchain }) {
  const of = (figures, work) => figures?.map((own) => own[work]);
  return [
    ['Turnlog context', of(latency, 'context')],
    ['Turnlog append', of(latency, 'append')],
    ['Mastra context', of(mastra?.latency, 'context')],
    ['Mastra append', of(mastra?.latency, 'append')],
    ['LangChain trimMessages', langchain?.trim],
    ['LangGraph append', langchain?.checkpoint],
    ['Turnlog chat step', of(latency, 'step')],
    ['Mastra chat step', of(mastra?.latency, 'step')],
    ['Mastra context, by `lastMessages`', of(mastra?.counted, 'context')],
    ['Mastra chat step, by `lastMessages`', of(mastra?.counted, 'step')],
  ].filter(([, figures]) => figures);
}

/** Targets are held against whichever of Mastra's two configurations gives a context sooner. */
function fasterOf({ latency, counted }, index) {
  return [latency.at(index), counted.at(index)].toSorted((a, b) => a.context.p50 - b.context.p50)[0];
}

/** A target whose figures were not measured in this run is left out. */
function targetsOf(
  {
    latency,
    mastra,
    uncached,
    recall,
    firstPrompt,
    repair,
    disk,
    throughput,
    stalls,
    soak,
    proxy,
    longTurnStep,
    longTurnRedaction,
    userPrompt,
    userRecall,
    userRestart,
    fork,
    sweep,
  },
  lengths,
) {
  const [at, longest] = [lengths.indexOf(10_000), lengths.at(-1).toLocaleString('en')];
  const peer = mastra && fasterOf(mastra, at);
  const ratio = (work, ours, theirs, unit, bound, limit) => {
    if (ours === undefined || theirs === undefined) return [];
    const value = bound === 'faster' ? theirs / ours : ours / theirs;
    const target = {
      faster: `${limit} times faster`,
      within: `within ${limit} times`,
      share: `${limit} of it or more`,
    }[bound];
    const isMet = bound === 'within' ? value <= limit : value >= limit;
    const verdict = limit === undefined ? ['none', ''] : [target, isMet ? 'met' : 'missed'];
    return [[work, `${number(ours)} against ${number(theirs)} ${unit}`, number(value), ...verdict]];
  };
  const flat = (work) =>
    ratio(
      `${work} at ${longest} turns, against 300`,
      latency?.at(-1)[work.toLowerCase()].p50,
      latency?.[0][work.toLowerCase()].p50,
      'ms',
      'within',
      1.3,
    );
  const secondAgainstFirst = (work, times, limit) =>
    ratio(work, times?.[1], times?.[0], 'ms', 'within', limit);
  const inLongTurn = (work, times, limit) =>
    secondAgainstFirst(`${work} in one turn of 5,000 calls, against 500`, times, limit);
  const ofLargeUser = (work, times, limit) =>
    secondAgainstFirst(`${work}, for a user with 1,000 conversations against 10`, times, limit);
  const acrossUser = (work, times, limit) =>
    secondAgainstFirst(`${work}, across 1,000 conversations against one with the same text`, times, limit);
  const stalled = (kind, doing) =>
    ratio(
      `p99 while another client ${doing}, against idle (longest stall ${stalls && number(stalls[kind].longest)} ms)`,
      stalls?.[kind].p99,
      stalls?.idle.p99,
      'ms',
      'within',
      5,
    );
  return [
    ...ratio(
      'Context at 10,000 turns, against Mastra',
      latency?.[at].context.p50,
      peer?.context.p50,
      'ms',
      'faster',
      10,
    ),
    ...ratio('The same with no text cached', uncached?.p50, peer?.context.p50, 'ms', 'faster', 5),
    ...ratio('Chat step, against Mastra', latency?.[at].step.p50, peer?.step.p50, 'ms', 'faster', 6),
    ...flat('Append'),
    ...flat('Context'),
    ...ratio(
      'Appends from 64 clients, against the empty route',
      throughput?.appendRate,
      throughput?.emptyRate,
      'a second',
      'share',
      0.333,
    ),
    ...ratio(
      `Context with recall at ${longest} turns, against Mastra's without`,
      recall?.p50,
      mastra && fasterOf(mastra, -1).context.p50,
      'ms',
      'faster',
      1,
    ),
    ...ratio(
      `First prompt after a restart at ${longest} turns, against Mastra's warm one`,
      firstPrompt,
      peer?.context.p50,
      'ms',
      'within',
      3,
    ),
    ...stalled('import', 'imports'),
    ...stalled('summarize', 'summarizes'),
    ...stalled('large', 'sends 10 MB'),
    ...ratio(
      `Repair of a leaf at ${longest} turns, against 1,000`,
      repair?.[1],
      repair?.[0],
      'ms',
      'within',
      3,
    ),
    ...ratio('Disk for a turn, against Mastra', disk, mastra?.bytesPerTurn, 'bytes', 'within', 3),
    ...ratio('Peak memory in the soak, against the limit', soak?.peakMb, 400, 'MB', 'within', 1),
    ...ratio(
      "Memory in the soak's last quarter, against its second",
      soak?.lateMb,
      soak?.earlyMb,
      'MB',
      'within',
      1.1,
    ),
    ...ratio(
      'What the proxy adds before the first token at 10,000 turns, against the limit',
      proxy,
      10,
      'ms',
      'within',
      1,
    ),
    ...inLongTurn('A proxy step that sends the new result', longTurnStep?.onlyNew, 1.5),
    ...inLongTurn('A proxy step that resends the whole turn', longTurnStep?.whole, 1.5),
    ...inLongTurn('Two appends and a context', longTurnStep?.api, 1.5),
    ...inLongTurn('Redacting a text in every result', longTurnRedaction, 12),
    ...ofLargeUser('A prompt in a going conversation', userPrompt?.going, 1.5),
    ...ofLargeUser('The first prompt of a new conversation', userPrompt?.first, 1.5),
    ...ofLargeUser('That prompt after a restart', userRestart?.noQuery),
    ...acrossUser('A prompt with a query', userRecall, 2),
    ...acrossUser('That prompt after a restart', userRestart?.query),
    ...secondAgainstFirst('A fork of 10,000 turns, against appending and summarizing them', fork),
    ...ratio(
      'A report on 500 of 10,000 conversations, against 500 of 1,000',
      sweep?.reportMs[1],
      sweep?.reportMs[0],
      'ms',
      'within',
      1.5,
    ),
    ...['report', 'text', 'invalidate', 'rebuild'].flatMap((name) =>
      ratio(
        `p99 of small requests beside a sweep (${name}), against idle`,
        sweep?.[name].p99,
        sweep?.idle.p99,
        'ms',
        'within',
        3,
      ),
    ),
  ];
}

export function report(results, lengths) {
  const { throughput, commit, mastra, langchain } = results;
  const series = seriesOf(results).map(([name, figures]) => [
    name,
    ...lengths.map((_, index) => pair(figures[index])),
  ]);
  const targets = targetsOf(results, lengths);
  return [
    series.length > 0 &&
      table([
        ['p50 / p99 in ms, by turns', ...lengths.map((turns) => turns.toLocaleString('en'))],
        ...series,
      ]),
    targets.length > 0 && table([['Work', 'Measured', 'Ratio', 'Target', 'Result'], ...targets]),
    (throughput ?? commit) &&
      `Floors, p50 / p99 in ms: an empty Nest route ${pair(throughput?.emptyRoute)}; a bare SQLite commit ${pair(commit)}.`,
    `SQLite's \`synchronous\`: Turnlog FULL${mastra ? `, Mastra ${mastra.synchronous}` : ''}${langchain ? `, LangGraph ${langchain.synchronous}` : ''}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
