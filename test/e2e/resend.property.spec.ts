import assert from 'node:assert/strict';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { JsonText, scopes, writeJson } from '#contracts';
import { type OpenedMemory, openMemory } from '#memory';
import { openStore, type Store } from '#store';
import { createSummarizer } from '#summarizer';
import { Random } from '../simulation/world/random.js';

const [seeds, steps] = [Number(process.env.TURNLOG_TEST_SEEDS ?? 200), 24];
const caller = { tenant: 'default', actor: 'test', scopes };

let store: Store;
let opened: OpenedMemory;
beforeAll(async () => {
  store = await openStore({ database: ':memory:' });
  opened = await openMemory({ store, summarizer: createSummarizer({ kind: 'extractive' }), workers: 0 });
});
afterAll(async () => {
  await opened.close();
  await store.close();
});

interface Said {
  readonly role: string;
  readonly content: string;
  readonly tool_calls?: object[];
  readonly tool_call_id?: string;
}

/** A chat UI with its own copy of the history, and an operator who changes the stored one behind its back. */
class Chat {
  turns: Said[][] = [];
  /** Whether the stored turns are the UI's, erasures aside. */
  isInStep = true;
  readonly counts = { resends: 0, refusals: 0, lookAlikes: 0 };
  readonly story: string[] = [];
  private readonly unsent = new Set<Said>();
  private readonly sent: Said[] = [];
  private readonly redacted = new Set<string>();
  private issued = 100;

  constructor(
    private readonly conversationId: string,
    private readonly random: Random,
  ) {}

  /** Each message has a code of its own, and often little else, so that a mark could stand for many another. */
  say(role: string): Said {
    const code = `k${++this.issued}${'7'.repeat(this.random.between(0, 24))}z`;
    const content = this.random.oneOf(code, `${code}.`, `It is ${code}.`, `Take ${code} twice a day.`);
    const said = { role, content };
    this.unsent.add(said);
    return said;
  }

  newTurn(): Said[] {
    const question = this.say('user');
    if (this.random.chance(0.15)) return [question];
    return [question, ...(this.random.chance(0.2) ? this.toolUse() : []), this.say('assistant')];
  }

  /** Every call has the same id, as with some providers. */
  toolUse(): Said[] {
    const [call, result] = [this.say('assistant'), this.say('tool')];
    const made = { id: 'call_0', type: 'function', function: { name: 'look_up', arguments: '{}' } };
    return [
      Object.assign(call, { tool_calls: [made] }),
      Object.assign(result, { tool_call_id: 'call_0', content: `{"row${this.issued}":"${result.content}"}` }),
    ];
  }

  async call(name: string, fields: { messages?: Said[] } & Record<string, unknown> = {}) {
    if (name !== 'listTurns' && name !== 'listEvents')
      this.story.push(`${name} ${JSON.stringify(fields, (name, value) => value?.content ?? value)}`);
    const messages = fields.messages?.map((message) => JsonText.of(message));
    const request = { conversationId: this.conversationId, ...fields, ...(messages && { messages }) };
    return JSON.parse(writeJson(await opened.memory.execute(name as 'listTurns', request, { caller })));
  }

  async stored(): Promise<{ turn: number; erased?: true; messages: { message: Said }[] }[]> {
    return (await this.call('listTurns')).turns;
  }

  /** `mayBeRefused` is false for a history that only adds to the stored one. */
  async resend(mayBeRefused: boolean) {
    const messages = this.turns.flat();
    const fresh = messages.filter((said) => this.unsent.delete(said));
    const lookAlikes = fresh.filter((said) => this.looksLikeRedacted(said));
    this.counts.resends++;
    this.counts.lookAlikes += lookAlikes.length;
    const before = await this.stored().catch(() => []);
    try {
      await this.call('resendMessages', { messages });
    } catch (error) {
      if ((error as { code?: string }).code !== 'revision_conflict') throw error;
      assert(mayBeRefused || !this.isInStep || lookAlikes.length > 0, String(error));
      assert.deepEqual(await this.stored(), before);
      this.counts.refusals++;
      return this.reload();
    }
    const stored = await this.stored();
    const readBack = stored.flatMap((turn) => turn.messages.map(({ message }) => message));
    const isLost = (said: Said) => !readBack.some(({ content }) => content === said.content);
    assert.deepEqual(
      fresh.filter((said) => isLost(said) && !lookAlikes.includes(said)),
      [],
      'New messages are lost.',
    );
    this.sent.push(...fresh);
    this.isInStep &&= lookAlikes.length === 0 && stored.length === this.turns.length;
    return undefined;
  }

  async reload() {
    const stored = await this.stored();
    this.turns = stored
      .map((turn) => turn.messages.map(({ message }) => message))
      .filter((turn) => turn[0]?.role === 'user');
    this.isInStep = stored.every(({ erased }) => !erased);
  }

  async edit(turn: number, messages: Said[]) {
    await this.call('editTurn', { turn, messages });
    this.sent.push(...messages);
  }

  async redactText() {
    const code = codeIn(this.random.any(this.sent)?.content ?? '');
    if (!code) return;
    await this.call('redact', { text: code, reason: 'Asked.' });
    this.redacted.add(code);
  }

  async redactTurn() {
    const turn = this.random.any(await this.stored());
    if (!turn) return;
    await this.call('redact', { turns: [turn.turn], reason: 'Asked.' });
    // Of a masked copy that the UI has loaded, nothing is left to compare now.
    this.isInStep &&= !JSON.stringify(this.turns).includes('[redacted]');
    const left = JSON.stringify((await this.call('listEvents')).events);
    // The same message may also be in a turn that was retracted, which this redaction did not name.
    for (const code of this.sent.map(({ content }) => codeIn(content)!))
      if (!left.includes(code)) this.redacted.add(code);
  }

  async redactedThatReadsBack() {
    const events = JSON.stringify((await this.call('listEvents')).events);
    return [...this.redacted].filter((code) => events.includes(code));
  }

  /** Nothing that outlives a redaction can tell a message from a redacted one of the same role and length. */
  private looksLikeRedacted({ role, content }: Said) {
    const size = (text: string) => text.replaceAll(' ', '').length;
    return this.sent.some(
      (old) =>
        this.redacted.has(codeIn(old.content)!) && old.role === role && size(old.content) === size(content),
    );
  }
}

const codeIn = (text: string) => /k\d+z/.exec(text)?.[0];

const actions: Record<string, (chat: Chat, random: Random) => Promise<unknown>> = {
  ask(chat) {
    chat.turns.push(chat.newTurn());
    return chat.resend(false);
  },
  resendAsItIs: async (chat) => chat.turns.length > 0 && chat.resend(false),
  async regenerate(chat, random) {
    const index = random.between(0, chat.turns.length - 1);
    if (!chat.turns[index]) return;
    chat.turns = [...chat.turns.slice(0, index), [chat.turns[index][0], chat.say('assistant')]];
    await chat.resend(true);
  },
  async editQuestion(chat, random) {
    chat.turns = [...chat.turns.slice(0, random.between(0, chat.turns.length)), chat.newTurn()];
    if (random.chance(0.3)) chat.turns.push(chat.newTurn());
    await chat.resend(true);
  },
  async editInPlace(chat, random) {
    const index = random.between(0, chat.turns.length - 1);
    // An erased turn within the history matches whatever is resent for it.
    if (
      !chat.turns[index] ||
      chat.turns[index].at(-1)?.role === 'tool' ||
      (await chat.stored()).some(({ erased }) => erased)
    )
      return;
    const place = random.oneOf(0, chat.turns[index].length - 1);
    chat.turns[index] = chat.turns[index].with(place, chat.say(chat.turns[index][place].role));
    await chat.resend(true);
  },
  async deleteTurn(chat, random) {
    chat.turns.splice(random.between(0, chat.turns.length), 1);
    chat.turns.push(chat.newTurn());
    chat.isInStep = false;
    await chat.resend(true);
  },
  reload: (chat) => chat.reload(),
  redactText: (chat) => chat.redactText(),
  redactTurn: (chat) => chat.redactTurn(),
  async rewindElsewhere(chat, random) {
    await chat.call('rewind', { toTurn: random.any(await chat.stored())?.turn ?? 0 });
    chat.isInStep = false;
  },
  async editElsewhere(chat, random) {
    const turn = random.any(await chat.stored())?.turn;
    if (turn) await chat.edit(turn, chat.newTurn());
    chat.isInStep = false;
  },
};

it('keeps every new message and brings no redacted text back, under any mix of changes', async () => {
  const names = [...Object.keys(actions), 'ask', 'ask', 'ask', 'redactText', 'redactText'];
  const total = { resends: 0, refusals: 0, lookAlikes: 0 };
  for (let seed = 1; seed <= seeds; seed++) {
    const random = new Random(seed);
    const chat = new Chat(`seed-${seed}`, random);
    try {
      for (let step = 0; step < steps; step++) {
        await actions[step === 0 ? 'ask' : random.any(names)!](chat, random);
        expect(await chat.redactedThatReadsBack()).toEqual([]);
      }
    } catch (cause) {
      throw new Error(`Seed ${seed}:\n${chat.story.join('\n')}`, { cause });
    }
    for (const name of ['resends', 'refusals', 'lookAlikes'] as const) total[name] += chat.counts[name];
  }
  // Refusing everything, or excusing it, would pass the checks above.
  expect(total.refusals).toBeLessThan(total.resends / 10);
  expect(total.lookAlikes).toBeLessThan(total.resends / 10);
});
