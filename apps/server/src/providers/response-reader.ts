import { type JsonObject, reasoningTokensSchema } from '#contracts';
import { objectOf, objectsOf, parseJson, stringOf } from '#messages';
import type { ReplyReader } from './provider.js';
import { StreamedItems } from './streamed-items.js';

/** The status of a response by the event that ends its stream. */
const endings = new Map<unknown, string>([
  ['response.completed', 'completed'],
  ['response.incomplete', 'incomplete'],
  ['response.failed', 'failed'],
]);

/** The model never reads the odds of its tokens, which are many times as long as the text. */
function withoutLogprobs(part: JsonObject): JsonObject {
  return objectsOf(part.logprobs).length > 0 ? { ...part, logprobs: [] } : part;
}

function storedItem(item: JsonObject): JsonObject {
  if (item.type !== 'message' || !Array.isArray(item.content)) return item;
  return { ...item, content: objectsOf(item.content).map(withoutLogprobs) };
}

export class ResponseReader implements ReplyReader {
  progress: ReplyReader['progress'] = 'open';
  finish: ReplyReader['finish'] = 'complete';
  model: string | undefined;
  id: string | undefined;
  reasoningTokens: number | undefined;
  private readonly streamed = new StreamedItems();
  private output: JsonObject[] = [];

  get messages(): JsonObject[] {
    const streamed = this.streamed.joined({ isCutOff: this.progress !== 'closed' });
    // Some servers leave the output out of the last event.
    const items = this.output.length >= streamed.length ? this.output : streamed;
    // A response with no output needs a message too, or the next request could not continue from its id.
    if (items.length === 0 && this.progress === 'closed') return [{ role: 'assistant', content: '' }];
    return items.map(storedItem);
  }

  readEvent(data: string): void {
    const event = objectOf(parseJson(data));
    const status = endings.get(event.type);
    if (status) this.readWhole({ status, ...objectOf(event.response) }, []);
    else if (event.type === 'error' || event.error) this.progress = 'failed';
    else if (event.response) this.readHead(objectOf(event.response));
    else this.streamed.add(event);
  }

  readWhole(answer: JsonObject, defaultOutput?: readonly JsonObject[]): void {
    const { status = 'completed', error } = answer;
    const output = answer.output ?? defaultOutput;
    this.readHead(answer);
    this.output = objectsOf(output);
    const usage = objectOf(objectOf(answer.usage).output_tokens_details);
    this.reasoningTokens = reasoningTokensSchema.safeParse(usage.reasoning_tokens).data;
    const hasEnded = status === 'completed' || status === 'incomplete';
    this.progress = hasEnded && Array.isArray(output) && !error ? 'closed' : 'failed';
    if (status === 'incomplete') this.finish = 'stopped';
  }

  private readHead({ id, model }: JsonObject): void {
    this.id = stringOf(id) || this.id;
    this.model = stringOf(model) || this.model;
  }
}
