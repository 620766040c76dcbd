import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

const files = ['locomo.jsonl', 'passing-preferences.jsonl', 'longmemeval.jsonl.gz'];
/** A short message ends with the sentence that brings it to this many characters. */
const shortLengths = { question: 40, answer: 130 };
/** Longer pieces are pasted documents or code with no sentence ends. */
const maxShortLength = 600;

export const hasRealText = (folder) => files.every((name) => existsSync(join(folder, name)));

/** Each user's message with its reply. LongMemEval's users share many sessions, so repeats are left out. */
function readExchanges(folder) {
  const byAnswer = new Map();
  for (const name of files) {
    const bytes = readFileSync(join(folder, name));
    for (const line of String(name.endsWith('.gz') ? gunzipSync(bytes) : bytes)
      .trim()
      .split('\n')) {
      const record = JSON.parse(line);
      for (const { messages } of record.sessions ?? [record]) {
        for (const [index, { role, content }] of messages.entries()) {
          const reply = messages[index + 1];
          if (role === 'user' && reply?.role === 'assistant' && content.trim() && reply.content.trim())
            byAnswer.set(reply.content, [content, reply.content]);
        }
      }
    }
  }
  return [...byAnswer.values()];
}

function piecesOf(text, minLength) {
  const pieces = [''];
  for (const sentence of text.split(/(?<=[.?!]\s|\n)/)) {
    if (pieces.at(-1).trim().length >= minLength) pieces.push('');
    pieces[pieces.length - 1] += sentence;
  }
  return pieces.map((piece) => piece.trim()).filter((piece) => piece && piece.length <= maxShortLength);
}

/**
 * Cuts the exchanges into short turns. Replies are far longer than questions, so each pass over the data pairs the
 * questions' pieces with the next pieces of their replies, until those run out. No piece of a reply is used twice.
 */
function shortTurnsOf(exchanges) {
  const passes = [];
  for (const [question, answer] of exchanges) {
    const questions = piecesOf(question, shortLengths.question);
    if (questions.length === 0) continue;
    for (const [index, piece] of piecesOf(answer, shortLengths.answer).entries())
      (passes[Math.floor(index / questions.length)] ??= []).push([
        questions[index % questions.length],
        piece,
      ]);
  }
  return passes.flat();
}

/** The text stays outside the heap, where it would lengthen the pauses of the process that measures. */
function chatsOf(turns) {
  const texts = turns.flat();
  const bytes = Buffer.concat(texts.map((text) => Buffer.from(text)));
  const starts = new Uint32Array(texts.length + 1);
  for (const [index, text] of texts.entries()) starts[index + 1] = starts[index] + Buffer.byteLength(text);
  return readerOf(bytes, starts, turns.length);
}

function readerOf(bytes, starts, turnCount) {
  const textAt = (index) => bytes.toString('utf8', starts[index], starts[index + 1]);
  return (firstTurn) => {
    let [asked, answered] = [firstTurn, firstTurn];
    const question = () => ({ role: 'user', content: textAt(2 * (asked++ % turnCount)) });
    const answer = () => ({ role: 'assistant', content: textAt(2 * (answered++ % turnCount) + 1) });
    const turns = (count) => Array.from({ length: count }, () => [question(), answer()]).flat();
    return { question, answer, turns };
  };
}

/** Chats that start at a given turn of the data: in short turns, and in whole messages. */
export function loadRealText(folder) {
  const exchanges = readExchanges(folder);
  const shortTurns = shortTurnsOf(exchanges);
  return {
    short: chatsOf(shortTurns),
    whole: chatsOf(exchanges),
    about: {
      kind: 'real',
      turns: shortTurns.length,
      questions: new Set(shortTurns.map(([text]) => text)).size,
    },
  };
}
