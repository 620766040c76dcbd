import { expect, test } from 'vitest';
import { showMessage } from '../../apps/console/src/messages/show-message.js';
import { aiSdks } from '../adapters/ai-sdks.js';
import { useServer } from './fixtures.js';
import {
  aiSdkTurns,
  anthropicTurn,
  chatCompletionsTurn,
  geminiTurn,
  responsesTurn,
  type SdkTurn,
} from './sdk-turns.js';

const server = useServer();

/** Stores the turn, and gives all that the console shows of it: a line for each message, and each part under it. */
async function shown(turn: SdkTurn) {
  const chat = server.chat(crypto.randomUUID());
  await chat.appendMessages(turn);
  const messages = (await chat.listTurns()).turns.flatMap((each) => each.messages);
  const lines = messages.flatMap(({ message }) => {
    const { role, name = '', parts } = showMessage(message);
    const texts = parts.map(({ label, text }) => (label === undefined ? text : `[${label}] ${text}`).trim());
    return [`${role} ${name}`.trim(), ...texts.map((text) => text.replaceAll(/^/gm, '  '))];
  });
  // The AI SDK makes up the id of an approval.
  return `\n${lines.join('\n').replaceAll(/\baitxt-\w+/g, 'ID')}\n`;
}

test('Chat Completions', async () => {
  expect(await shown(await chatCompletionsTurn())).toMatchInlineSnapshot(`
    "
    user Maya
      When does it sail?
      [image] image/png, 73 bytes
      [image] https://ferry.example/map.png
      [file] ticket.pdf, application/pdf, 9 bytes
    assistant
      [call · find_ferry] port: 北海
      id: 1234567890123456789
    tool
      [result] sails:
        - 09:00
        - 17:30
      note:
        Deck "B"
        No dogs
    assistant
      At nine.
      [citation] url: https://ferry.example/times
      title: Timetable
    assistant
      [refusal] I cannot forge a ticket.
    assistant
      [transcript] Good trip.
      [audio] 12 bytes
      expires_at: 5
    "
  `);
});

test('the Responses API', async () => {
  expect(await shown(await responsesTurn())).toMatchInlineSnapshot(`
    "
    user
      Which berth?
    assistant
      [reasoning] Ask the harbour.
    assistant
      [mcp_list_tools] id: ml_1
      server_label: harbour
      tools: []
      error: Listing timed out.
    assistant
      [mcp_call · berth] port: 北海
      id: 1234567890123456789
      [result · berth] berth: 7
      server_label: harbour
    assistant
      [mcp_call · tide] port: 北海
      id: 1234567890123456789
      [error · tide] The gauge is offline.
      server_label: harbour
    assistant
      [mcp_approval_request] id: ap_1
      server_label: harbour
      name: book
      arguments:
        port: 北海
        id: 1234567890123456789
    assistant
      [call · web_search] type: search
      query: ferry strike
      [error · web_search]
    assistant
      [call · file_search] - fares
      [result · file_search] - filename: fares.md
        text: Adults pay 12.
    assistant
      [call · code_interpreter] print(2 * 12)
      [result · code_interpreter] - type: logs
        logs: sum 24
      container_id: c
    assistant
      [call · image_generation]
      [result · image_generation] [image/png, 73 bytes]
    assistant
      Berth seven.
      [citation] file_id: file_1
      filename: berths.md
      [refusal] I will not book it.
    assistant
      [function_call · photo] {}
    tool
      [result] The quay.
      [image] image/png, 73 bytes
    "
  `);
});

test('Anthropic', async () => {
  expect(await shown(await anthropicTurn())).toMatchInlineSnapshot(`
    "
    user
      [image] image/png, 73 bytes
      [file] Terms, text/plain
      [its text] No refunds.
      Book two seats.
    assistant
      [reasoning] Check the news.
      [reasoning] (not disclosed by the provider)
      [server_tool_use · web_search] query: ferry strike
      [result · web_search] - type: web_search_result
        url: https://ferry.example/news
        title: Ferry news
        encrypted_content: EqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEqEq… (600 characters)
      [server_tool_use · web_fetch] url: https://ferry.example/news
      [error · web_fetch] type: web_fetch_tool_result_error
      error_code: url_not_accessible
      [mcp_tool_use · tide] {}
      server_name: harbour
      [error · mcp] The gauge is offline.
      [tool_use · book] seats: 2
    user
      [error] Error: Sold out.
    assistant
      A strike is on
      [citation] url: https://ferry.example/news
      title: Ferry news
      cited_text: No boats today.
      stop_reason: max_tokens
    "
  `);
});

test('Gemini', async () => {
  expect(await shown(await geminiTurn())).toMatchInlineSnapshot(`
    "
    user
      What do two pay?
      [image] image/png, 73 bytes
      [video] video/mp4, gs://ferry/deck.mp4
    model
      [reasoning] Add it up.
      [call · code_execution] print(fare * 2)
      language: PYTHON
      [error · code_execution] NameError: fare
      outcome: OUTCOME_FAILED
      [call · fare] port: 北海
    user
      [error · fare] error: No such port.
    model
      About 24.
      finishReason: MAX_TOKENS
      groundingMetadata:
        groundingChunks:
          - web:
              uri: https://ferry.example/fares
              title: Fares
    "
  `);
});

test.each(aiSdks)('AI SDK $major', async (sdk) => {
  const { model, ui } = await aiSdkTurns(sdk);
  const opening = `
user
  Book it.
assistant
  [reasoning] Three tools.`;
  expect(await shown(model)).toBe(`${opening}
  [tool-call · tide] port: 北海
  [tool-call · photo] {}
  [tool-call · book] {}
  [tool-approval-request] approvalId: ID
  toolCallId: call_3
tool
  [error · tide] ${sdk.major === 6 ? '' : 'Error: '}The gauge is offline.
  [result · photo]
  [image] image/png, 73 bytes
tool
  [tool-approval-response] approvalId: ID
  approved: false
  reason: Too dear.
tool
  [denied · book] Too dear.
assistant
  Nothing is booked.
`);
  expect(await shown(ui)).toBe(`${opening}
  [call · tide] port: 北海
  [error · tide] The gauge is offline.
  [call · photo] {}
  [result · photo] picture: [image/png, 73 bytes]
  [call · book] {}
  [denied · book]
  approval:
    id: ID
    approved: false
    reason: Too dear.
  Nothing is booked.
  [source-url] sourceId: s1
  url: https://ferry.example/times
  title: Timetable
  [data-weather] data:
    wind: 6
`);
});

test('a field that no SDK has yet is shown, in whichever object of a message it stands', async () => {
  const { model, ui } = await aiSdkTurns();
  const turns = [chatCompletionsTurn, responsesTurn, anthropicTurn, geminiTurn].map((make) => make());
  const messages = [model, ui, ...(await Promise.all(turns))].flatMap((turn) => turn.messages);
  const bookkeeping =
    /^(usage|usageMetadata|sdkHttpResponse|cache_control|providerOptions|parsed_arguments)$/;
  const objectsIn = (value: any): any[] =>
    typeof value === 'object' && value !== null
      ? [
          ...(Array.isArray(value) ? [] : [value]),
          ...Object.entries(value).flatMap(([name, member]) =>
            bookkeeping.test(name) ? [] : objectsIn(member),
          ),
        ]
      : [];

  const lost: object[] = [];
  for (const message of JSON.parse(JSON.stringify(messages))) {
    for (const object of objectsIn(message)) {
      object.novelty = 'Fresh words.';
      if (!showMessage(message).parts.some(({ text }) => text.includes('Fresh words.')))
        lost.push({ ...object });
      delete object.novelty;
    }
  }
  expect(messages.length).toBeGreaterThan(30);
  expect(lost).toEqual([]);
});
