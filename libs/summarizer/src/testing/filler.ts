import { said, type Turn } from './tasks.js';

const roles =
  'travel guide,shell,poet,chess coach,recruiter,historian,chef,tax adviser,editor,botanist,referee'.split(
    ',',
  );
const things =
  'explanations,headings,footnotes,apologies,tables,jokes,citations,examples,warnings,greetings,links,numbers,lists'.split(
    ',',
  );
const topics =
  'tides,glaciers,sourdough,inflation,bees,opera,compilers,volcanoes,bridges,vaccines,maps,jazz,canals,moss,comets,looms,salt'.split(
    ',',
  );

function pick(list: readonly string[], index: number): string {
  return list[index % list.length]!;
}

export function rolePrompt(n: number): string {
  return `I want you to act as a ${pick(roles, n)}. I will send notes on ${pick(topics, n)} and you will answer in character. Do not write ${pick(things, n)}. Never mention ${pick(topics, n * 3 + 1)} or ${pick(things, n * 5 + 2)}. Your replies must cover ${pick(topics, n * 7 + 2)}. My first request is "tell me about ${pick(topics, n + 5)}".`;
}

export function taskPrompt(n: number): string {
  return `Write an article on ${pick(topics, n)} for a ${pick(roles, n)} who is new to the field and short of time. It must have ${pick(things, n)}. Do not include ${pick(things, n * 3 + 1)} about ${pick(topics, n * 5 + 3)}. Keep it under ${300 + n} words.`;
}

export function pastedCode(n: number): string {
  const name = pick(topics, n);
  return `Why does this fail?\n\`\`\`js\n// Never call ${name} twice.\nif (!${name}) throw new Error('${name} must be set');\n\`\`\`\n# do not edit ${pick(things, n)} by hand\ndef load_${name}(path):\n    """The ${pick(roles, n)} must always close the file."""\n    raise ValueError("${name} must not be empty")`;
}

export function pastedArticle(n: number): string {
  const paragraph = (at: number) =>
    `The study of ${pick(topics, at)} has a long history, and every ${pick(roles, at)} has a view on it. Early writers relied on ${pick(things, at)}, which later work showed to be unreliable. A careful reader must weigh ${pick(topics, at + n)} against ${pick(things, at + 3)}.`;
  return Array.from({ length: 8 }, (_, index) => paragraph(n + index)).join('\n\n');
}

function smallTalk(n: number): string {
  return pick(
    [
      `Wow, I love that! Tell me more about ${pick(topics, n)}.`,
      `What does a ${pick(roles, n)} need to know about ${pick(topics, n)}?`,
      `I'd like to read about ${pick(topics, n)} today.`,
      `Thanks! I never knew that ${pick(topics, n)} could be so odd.`,
      `Actually, let's look at ${pick(topics, n)} instead.`,
    ],
    n,
  );
}

/** Talk, with every third turn a pasted prompt, task, article or piece of code. */
export function mixedTurns(count: number): Turn[] {
  const pasted = [rolePrompt, taskPrompt, pastedCode, pastedArticle];
  return Array.from({ length: count }, (_, n) =>
    said(n % 3 === 0 ? pasted[(n / 3) % 4]!(n / 3) : smallTalk(n)),
  );
}
