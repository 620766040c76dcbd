const [width, height, left, right, top, bottom] = [800, 380, 64, 260, 40, 48];
const colours = ['#0b6bcb', '#0f766e', '#c2410c', '#6aaaf0', '#5cc8b8', '#f0a070', '#6d28d9', '#4d7c0f'];

/** Median latency against history length, both axes logarithmic, as SVG. */
export function chart(lengths, series) {
  const values = series.flatMap(({ times }) => times);
  const [low, high] = [
    Math.floor(Math.log10(Math.min(...values))),
    Math.ceil(Math.log10(Math.max(...values))),
  ];
  const x = (turns) =>
    (
      left +
      ((width - left - right) * Math.log(turns / lengths[0])) / Math.log(lengths.at(-1) / lengths[0])
    ).toFixed(1);
  const y = (ms) =>
    (height - bottom - ((height - top - bottom) * (Math.log10(ms) - low)) / (high - low)).toFixed(1);
  const label = (text, at, below, more = '') => `<text x="${at}" y="${below}" ${more}>${text}</text>`;
  const decades = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="13" fill="#333">`,
    '<title>Median latency against the length of the history</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    label('Median latency, ms', left, 22, 'font-weight="bold"'),
    ...decades.map(
      (ms) =>
        `<path d="M${left} ${y(ms)}H${width - right}" stroke="#e3e3e3"/>${label(ms.toLocaleString('en'), left - 8, y(ms), 'text-anchor="end" dy="4"')}`,
    ),
    ...lengths.map((turns) =>
      label(turns.toLocaleString('en'), x(turns), height - bottom + 18, 'text-anchor="middle"'),
    ),
    label('Turns in the conversation', (left + width - right) / 2, height - 8, 'text-anchor="middle"'),
    ...series.map(({ name, times }, index) => {
      const points = times.map((ms, at) => `${x(lengths[at])},${y(ms)}`).join(' ');
      const [stroke, row] = [`stroke="${colours[index]}" stroke-width="2.5"`, top + 22 * index];
      return `<polyline points="${points}" fill="none" ${stroke}/><path d="M${width - right + 16} ${row}h20" ${stroke}/>${label(name, width - right + 42, row + 4)}`;
    }),
    '</svg>\n',
  ].join('\n');
}
