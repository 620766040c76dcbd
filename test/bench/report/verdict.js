import { number } from './format.js';

/** Turnlog's figure must be at most the other's divided by `times`. */
export const faster = (times) => ({
  text: times === 1 ? 'no slower' : `${times} times faster`,
  ratioOf: (ours, theirs) => theirs / ours,
  isMet: (ratio) => ratio >= times,
});

/** Turnlog's figure must be at most `times` the other. */
export const within = (times) => ({
  text: `within ${times} times`,
  ratioOf: (ours, theirs) => ours / theirs,
  isMet: (ratio) => ratio <= times,
});

export const under = { ...within(1), text: 'under it', isMet: (ratio) => ratio < 1 };

export const anyFaster = { ...faster(1), text: 'faster', isMet: (ratio) => ratio > 1 };

/** For rates, where more is better. */
export const aThird = { ...within(1), text: 'a third or more', isMet: (ratio) => ratio >= 1 / 3 };

/** A comparison that is given for information. */
export const noTarget = { ...within(1), text: 'none', isMet: () => undefined };

/** Judges the exact ratio, not the rounded one that is shown. */
export function judge(work, ours, theirs, unit, target) {
  if (!(ours > 0 && theirs > 0)) throw new Error(`"${work}" has the figures ${ours} and ${theirs}.`);
  const ratio = target.ratioOf(ours, theirs);
  const isMet = target.isMet(ratio);
  const result = isMet === undefined ? '' : isMet ? 'met' : 'missed';
  return {
    work,
    measured: `${number(ours)} against ${number(theirs)} ${unit}`,
    ratio,
    target: target.text,
    result,
  };
}

/** Mastra's lower figure for this work, of its two configurations. */
export const bestOfMastra = ({ mastraTokens, mastraCount }, figureOf) =>
  Math.min(figureOf(mastraTokens), figureOf(mastraCount));
