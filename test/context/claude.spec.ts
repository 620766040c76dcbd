import { describe, expect, it } from 'vitest';
import { rewind } from '#conversation';
import { maskMessage } from '#messages';
import { searchTextOf } from '../../libs/recall/src/text.js';
import * as sample from '../../libs/messages/src/testing/samples.js';
import { Chat, type Request } from './chat.js';
import { plainTurns, prose, said } from './chatter.js';
import { brokenPromises, kindsOf, validPrompt } from './promises.js';

const { assistant, text, thinking, toolResult, toolUse, user } = sample;
const claude = { budget: 2000, format: 'anthropic', model: 'claude-opus-5' } satisfies Request;
const chatWith = (...messages: unknown[]) => new Chat().append(messages, 'anthropic');
const system = (content: unknown, fields?: object) => ({ role: 'system', content, ...fields });

describe('a whole response', () => {
  const citation = { type: 'char_location', cited_text: 'Nine.', document_index: 0, document_title: null };
  const response = {
    ...assistant([
      { ...text('{"at":9}'), parsed_output: { at: 9 }, citations: [{ ...citation, file_id: null }] },
      { ...toolUse('a'), caller: null, partial_json: '{}' },
    ]),
    diagnostics: { cache_miss_reason: null },
    parsed_output: { at: 9 },
    added_next_year: true,
  };

  it('goes back with only the fields that a request allows', () => {
    const prompt = validPrompt(chatWith(user('When?'), response, user([toolResult('a')])), claude);
    expect(prompt.messages[1]).toEqual(
      assistant([{ ...text('{"at":9}'), citations: [citation] }, toolUse('a')]),
    );
    expect(kindsOf(prompt)).toEqual(['fields_mended']);
  });

  it('does so too when it is only words', () => {
    const chat = chatWith(user('When?'), { ...assistant('Nine.'), diagnostics: null }, user('Thanks.'));
    expect(validPrompt(chat, claude).messages[1]).toEqual(assistant('Nine.'));
  });

  it("of OpenAI loses what the SDK's parser added", () => {
    const format = 'openai-responses';
    const call = sample.callItem('a');
    const chat = new Chat().append(
      [user('When?'), { ...call, parsed_arguments: {} }, sample.outputItem('a')],
      format,
    );
    expect(validPrompt(chat, { budget: 500, format }).messages[1]).toEqual(call);
  });
});

describe('a paused reply', () => {
  const search = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'ferry' } };
  const found = { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: [] };
  const paused = assistant([text('Let me look.'), thinking('Search.'), search]);

  it('ends the prompt, so that the model goes on', () => {
    for (const reply of [paused, assistant([search, found])])
      expect(validPrompt(chatWith(user('When?'), reply), claude).messages).toEqual([user('When?'), reply]);
  });

  it('is no prefill once its search was cut to fit', () => {
    const bulky = { ...found, content: [{ type: 'web_search_result', title: prose(3000) }] };
    const reply = assistant([search, bulky, text('So far '), { ...search, id: 'srvtoolu_2' }]);
    const chat = chatWith(user('When?'), { ...reply, stop_reason: 'pause_turn' });
    expect(validPrompt(chat, { ...claude, budget: 600 }).messages.at(-1)).toEqual(user('[Continue.]'));
  });

  it('loses its open search when the user speaks', () => {
    const prompt = validPrompt(chatWith(user('When?'), paused, user('Never mind.')), claude);
    expect(prompt.messages).toEqual([user('When?'), assistant([text('Let me look.')]), user('Never mind.')]);
    expect(kindsOf(prompt)).toEqual(['part_dropped']);
  });

  it("keeps a search that a later reply answers, or that waits for the app's own tool", () => {
    const continued = [user('When?'), paused, assistant([found, text('At nine.')]), user('Thanks.')];
    const waiting = [user('When?'), assistant([search, toolUse('a')]), user([toolResult('a')])];
    for (const messages of [continued, waiting])
      expect(validPrompt(chatWith(...messages), claude).messages).toEqual(messages);
  });

  it('is valid at every budget, wherever its turn is cut', () => {
    const chat = chatWith(
      user('When?'),
      assistant([text(prose(200)), search]),
      assistant([found, text(prose(40))]),
    );
    for (let budget = 200; budget < 700; budget += 20)
      expect(brokenPromises(chat, chat.prompt({ ...claude, budget }))).toEqual([]);
  });
});

describe('a system message in mid-conversation', () => {
  const reminder = system('Never mention the weather.', { clear_at: 'next_user_message' });
  const offer = (name: string) => ({ type: 'tool_addition', tool: { type: 'tool_reference', name } });
  const withdraw = (name: string) => ({ ...offer(name), type: 'tool_removal' });
  const effort = (level: string) => system([], { output_config: { effort: level } });
  const history = [
    user('Hello.'),
    reminder,
    assistant('Hi.'),
    { role: 'system', output_config: { effort: 'low' } },
    user('Book it.'),
    system([text('You may book now.'), offer('book')]),
  ];

  it.each(['claude-opus-4-8', 'claude-fable-5-2', 'claude-opus-7', 'my-deployment', undefined])(
    'stays in place, as it was sent, for %s',
    (model) => {
      const prompt = validPrompt(chatWith(...history), { ...claude, model });
      expect(prompt.messages).toEqual(history);
      expect(kindsOf(prompt)).toEqual([]);
    },
  );

  it("moves after the user's message where it stood before it", () => {
    const prompt = validPrompt(chatWith(...said('Hello.'), system('Be brief.'), user('Go on.')), claude);
    expect(prompt.messages.slice(2)).toEqual([user('Go on.'), system('Be brief.')]);
    expect(kindsOf(prompt)).toEqual(['system_moved']);
  });

  it('takes no cache breakpoint', () => {
    const { messages } = validPrompt(chatWith(user('Hello.'), reminder), {
      ...claude,
      cacheBreakpoints: true,
    });
    expect(messages).toEqual([user([{ ...text('Hello.'), cache_control: { type: 'ephemeral' } }]), reminder]);
  });

  it.each([
    { format: 'anthropic', model: 'claude-haiku-4-5' },
    { format: 'openai', model: 'gpt-6' },
    { format: 'gemini' },
  ] as const)('that is for one turn ends with that turn in $format for $model', (target) => {
    const request = { budget: 2000, ...target };
    expect(validPrompt(chatWith(...history.slice(0, 2)), request).text).toContain('weather');
    const later = validPrompt(chatWith(...history), request);
    expect(later.text).toContain('You may book now.');
    expect(later.text).not.toMatch(/weather|tool_addition/);
    expect(kindsOf(later)).toEqual(expect.arrayContaining(['system_cleared', 'part_dropped']));
  });

  it('that is for one turn ends with it even where it opened the conversation', () => {
    const chat = chatWith(reminder, user('Hello.'));
    const textFor = (model: string) => validPrompt(chat, { ...claude, model }).text;
    expect(textFor('claude-haiku-4-5')).toContain('weather');
    chat.say('Go on.');
    expect(textFor('claude-haiku-4-5')).not.toContain('weather');
  });

  it('that is for one turn reaches no summary and no search', async () => {
    const chat = chatWith(user('Hello.'), reminder, system('Never pay by cheque.'), assistant('Hi.'));
    const { text: prompt } = validPrompt(await chat.append(plainTurns(80).flat()).compact(), claude);
    expect(prompt).toContain('Never pay by cheque.');
    expect(prompt).not.toContain('weather');
    expect(searchTextOf(sample.messageOf('anthropic', reminder))).toBe('');
  });

  describe('that changes the tools or the effort', () => {
    const define = { type: 'tool_addition', tool: { type: 'tool_definition', definition: { name: 'pay' } } };
    const changed = () =>
      chatWith(
        ...[[define, offer('book')], [withdraw('pay'), withdraw('book')], [offer('pay')]].flatMap(
          (changes, index) => [
            effort(['max', 'high', 'low'][index]!),
            user(`Step ${index}.`),
            system(changes),
            assistant('Done.'),
          ],
        ),
      );
    const systemsIn = (chat: Chat, request: Partial<Request> = {}) =>
      validPrompt(chat, { ...claude, ...request }).messages.filter(({ role }) => role === 'system');

    it.each(['trim', 'hybrid'] as const)('still does once its turn is cut, under %s', async (strategy) => {
      const chat = await changed()
        .append([...plainTurns(80).flat(), user('Pay.')])
        .compact();
      // The first effort came before the first turn, so it is one of the instructions.
      expect(systemsIn(chat, { strategy })).toEqual([
        effort('max'),
        effort('low'),
        system([define, withdraw('book'), offer('pay')]),
      ]);
      expect(kindsOf(chat.prompt(claude))).toContain('setup_carried');
      expect(systemsIn(chat, { model: 'claude-haiku-4-5' })).toEqual([]);
    });

    it('takes no extra room while its turn is in the prompt', () => {
      const definition = { name: 'pay', description: prose(600) };
      const chat = chatWith(
        user('Pay.'),
        system([{ ...define, tool: { ...define.tool, definition } }]),
        assistant('Done.'),
      );
      const { tokens } = chat.append(plainTurns(3).flat()).prompt({ ...claude, budget: 9000 }).rendered;
      expect(kindsOf(validPrompt(chat, { ...claude, strategy: 'trim', budget: tokens + 500 }))).not.toContain(
        'setup_carried',
      );
    });

    it('says so where there are more changes than a prompt carries', () => {
      const turns = Array.from({ length: 1001 }, () => [
        user('Go.'),
        system([offer('book')]),
        assistant('Done.'),
      ]);
      expect(kindsOf(validPrompt(chatWith(...turns.flat()), claude))).toContain('setup_dropped');
    });

    it('keeps its fixed values in a redaction, and is not made for a tool whose name was masked', () => {
      const masked = (value: unknown, words: string) => {
        const message = sample.messageOf('anthropic', value);
        return maskMessage(message, words) ?? message;
      };
      const chat = chatWith(user('Go.')).appendParsed([
        masked(effort('max'), 'max'),
        masked(system([offer('mail')]), 'mail'),
      ]);
      expect(systemsIn(chat)).toEqual([effort('max')]);
      expect(systemsIn(chat.append(plainTurns(80).flat()))).toEqual([effort('max')]);
    });

    it('does not once it is retracted', () => {
      const chat = changed();
      chat.apply(rewind(chat.state, { toTurn: 1 })).append(plainTurns(80).flat());
      expect(systemsIn(chat).at(-1)).toEqual(system([define, offer('book')]));
    });

    it('still does once it is cut out of a long turn', () => {
      const steps = Array.from({ length: 40 }, (_, step) => [
        assistant([toolUse(`call_${step}`)]),
        user([toolResult(`call_${step}`, prose(100, step))]),
        ...(step === 3 ? [system([offer('book')])] : []),
      ]);
      expect(systemsIn(chatWith(user('Work.'), ...steps.flat()))).toEqual([system([offer('book')])]);
    });

    it("does so in the AI SDK's spelling too", () => {
      const options = { anthropic: { toolChanges: [{ type: 'tool_addition', toolName: 'book' }] } };
      const change = system('', { providerOptions: options });
      const chat = new Chat().append([user('Book it.'), change], 'ai-sdk');
      expect(systemsIn(chat, { format: 'ai-sdk' })).toEqual([change]);
      expect(systemsIn(chat.append(plainTurns(80).flat()), { format: 'ai-sdk' })).toEqual([change]);
    });
  });
});
