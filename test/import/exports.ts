import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';
import { LeftOut } from '../../apps/cli/src/import/formats/history.js';
import { readHistories } from '../../apps/cli/src/import/read-histories.js';

export const user = (content: unknown) => ({ role: 'user', content });
export const assistant = (content: unknown) => ({ role: 'assistant', content });

export const chat = (turns: number) =>
  Array.from({ length: turns }, (_, turn) => [
    user(`Question ${turn + 1}?`),
    assistant(`Answer ${turn + 1}.`),
  ]).flat();

export const jsonLines = (values: readonly unknown[]) =>
  values.map((value) => `${JSON.stringify(value)}\n`).join('');

export function zipOf(files: Record<string, string | Buffer>) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

/** In pieces of a few bytes, so that every token and character is cut somewhere. */
export async function read(file: string | Buffer | object, fileName?: string) {
  const bytes = Buffer.isBuffer(file)
    ? file
    : Buffer.from(typeof file === 'string' ? file : JSON.stringify(file));
  const pieces = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, at) =>
    bytes.subarray(7 * at, 7 * at + 7),
  );
  const leftOut = new LeftOut();
  const readings = await Readable.from(readHistories(Readable.from(pieces), leftOut, { fileName })).toArray();
  const histories = readings.flatMap((reading) => reading.history ?? []);
  return {
    histories,
    messages: histories[0]?.messages.map(({ message }: any) => message),
    problems: readings.filter((reading) => reading.problem),
    leftOut: Object.fromEntries(leftOut.counts),
  };
}

/** Each message follows the one before, unless it names its `parent`. The last one is current. */
export function chatGpt(
  id: string,
  said: { role: string; text?: string; parent?: string; [field: string]: unknown }[],
) {
  const nodes = said.map(({ role, text, parent, name, ...fields }, index) => {
    const content = { content_type: 'text', parts: [text] };
    const message = {
      id: `m${index + 1}`,
      author: { role, name },
      create_time: 1700000000.5 + index,
      content,
      ...fields,
    };
    return [message.id, { message, parent: parent ?? `m${index}` }];
  });
  const mapping = Object.fromEntries([['m0', { message: null, parent: null }], ...nodes]);
  return {
    conversation_id: id,
    title: 'A chat',
    create_time: 1699999999,
    current_node: `m${said.length}`,
    mapping,
  };
}
