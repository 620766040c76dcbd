import type { Inspection, Prompt } from './problems.js';

// From Google's API reference, its guides to function calling and thought signatures, and the texts of its 400 errors.

const dataFields =
  'text inlineData fileData functionCall functionResponse executableCode codeExecutionResult toolCall toolResponse'.split(
    ' ',
  );
const otherFields = /^(thought|thoughtSignature|mediaResolution|mediaProcessing|[a-z]+Metadata)$/;
const mediaType = /^(image\/(png|jpeg|webp|heic|heif)|application\/(pdf|json)|(audio|video|text)\/[\w.+-]+)$/;
const base64 = /^[\w+/-]+={0,2}$/;

function isStruct(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function checkMedia({ inlineData, fileData }: any, check: Inspection) {
  if (inlineData) check.require(base64.test(inlineData.data ?? ''), 'inline data is not base64');
  if (fileData) check.require(/^(https?|gs):\/\//.test(fileData.fileUri ?? ''), 'bad file URI');
  const { mimeType } = inlineData ?? fileData;
  check.require(mediaType.test(mimeType ?? ''), `unsupported type ${mimeType}`);
}

function checkPart(part: any, role: string, check: Inspection) {
  const keys = Object.keys(part);
  const unknown = keys.filter((key) => !dataFields.includes(key) && !otherFields.test(key));
  check.require(unknown.length === 0, `unknown fields ${unknown.join()}`);
  check.require(
    keys.filter((key) => dataFields.includes(key)).length === 1,
    'not one kind of data in a part',
  );
  if ('text' in part)
    check.require(
      typeof part.text === 'string' && (part.text || part.thought || part.thoughtSignature),
      'empty text',
    );
  if ('thoughtSignature' in part) check.require(base64.test(part.thoughtSignature), 'corrupted signature');
  if (part.inlineData ?? part.fileData) checkMedia(part, check);

  const { functionCall: call, functionResponse: result } = part;
  if (call ?? result) {
    const { name, ...others } = call ?? result;
    check.require(/^[\w.:-]{1,128}$/.test(name ?? ''), `bad function name ${name}`);
    check.require(role === (call ? 'model' : 'user'), `a function part in a ${role} content`);
    const allowed = call ? ['id', 'args'] : ['id', 'response', 'parts', 'scheduling', 'willContinue'];
    for (const key of Object.keys(others)) check.require(allowed.includes(key), `unknown field ${key}`);
  }
  if (call) check.require(call.args === undefined || isStruct(call.args), 'args are not an object');
  if (result) check.require(isStruct(result.response), 'a response is not an object');
  for (const inner of result?.parts ?? []) checkMedia(inner, check);
}

function identities(content: any, field: string): string[] {
  return (content?.parts ?? []).flatMap((part: any) =>
    part[field] ? `${part[field].name} ${part[field].id ?? ''}` : [],
  );
}

/** Gemini 3 wants a signature on the first call of each step since the user last spoke. */
function checkSignatures(contents: readonly any[], check: Inspection) {
  const turnStart = contents.findLastIndex(
    (content) => content.role === 'user' && identities(content, 'functionResponse').length === 0,
  );
  for (const { parts } of contents.slice(turnStart + 1)) {
    const first = parts?.find((part: any) => part.functionCall);
    check.require(!first || first.thoughtSignature, 'a function call is missing its thought signature');
  }
}

export function checkGemini({ messages, system, model }: Prompt, check: Inspection) {
  if (system !== undefined) {
    const { parts = [] } = system as { parts?: any[] };
    check.require(parts.length > 0, 'systemInstruction has no parts');
    for (const part of parts) check.text(part.text);
  }
  check.require(messages[0]?.role === 'user', 'does not start with the user');
  check.require(messages.at(-1)?.role === 'user', 'ends with a model turn');
  if (/gemini-[3-9]/.test(model ?? '')) checkSignatures(messages, check);

  check.each(messages, ({ role, parts = [], ...others }, index) => {
    check.require(role === 'user' || role === 'model', `role ${role}`);
    check.require(Object.keys(others).length === 0, `extra fields ${Object.keys(others).join()}`);
    check.require(parts.length > 0, 'no parts');
    for (const part of parts) checkPart(part, role, check);

    const before = messages[index - 1];
    const results = identities({ parts }, 'functionResponse');
    const calls = identities(before, 'functionCall');
    check.require(
      results.join() === calls.join(),
      `responses [${results.join()}] answer calls [${calls.join()}]`,
    );
    if (identities({ parts }, 'functionCall').length > 0)
      check.require(before?.role === 'user', 'a function call follows neither the user nor a response');
    check.require(results.length === 0 || results.length === parts.length, 'other parts beside responses');
  });
}

const callsOf = (message: any): any[] =>
  message.tool_calls ??
  [message.content].flat().filter((part) => part?.type === 'tool-call' && !part.providerExecuted);

/** The same rules for Gemini behind Chat Completions or the AI SDK, and that no other model gets its signatures. */
export function checkGeminiElsewhere({ messages, model }: Prompt, check: Inspection) {
  if (model === undefined) return;
  if (!model.includes('gemini')) {
    check.require(
      !/thought_?signature":"/i.test(JSON.stringify(messages)),
      "Gemini's signature for another model",
    );
    return;
  }
  check.require(
    messages.findLastIndex(({ role }) => role === 'system') <= 0,
    'a system message that is not first',
  );
  check.require(messages.at(-1)?.role !== 'assistant', 'ends with a model turn');
  const turnStart = messages.findLastIndex(({ role }) => role === 'user');
  messages.forEach((message, index) => {
    const [first] = callsOf(message);
    if (!first) return;
    check.at = `messages[${index}]`;
    check.require(
      /^(user|tool|function)$/.test(messages[index - 1]?.role),
      'a call follows neither the user nor a result',
    );
    const options = first.providerOptions?.google ?? first.providerOptions?.vertex;
    const signature = first.extra_content?.google?.thought_signature ?? options?.thoughtSignature;
    if (index > turnStart && /gemini-[3-9]/.test(model))
      check.require(signature, 'a call is missing its thought signature');
  });
}
