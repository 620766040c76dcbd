import type { Format } from '#contracts';
import { withParts, type Entry, type Part, type Vendor } from '../content/entry.js';
import { objectOf, parseJson } from '../content/json.js';
import { codecs } from '../formats/codecs.js';
import type { Target } from './rendering.js';
import type { Outgoing } from './rounds.js';

// Gemini's signatures have a place in three formats. They go from one to another only on their way back to Gemini.

/** What Google says to send with a call that Gemini did not sign, such as one that another model made. */
const placeholder = 'skip_thought_signature_validator';

/** Whether signatures from another format are written in this one, for a model of that vendor. */
export function takesSignatures(format: Format, vendor: Vendor | undefined): boolean {
  const { maker, thoughtSignatures } = codecs[format];
  if (maker === 'google') return true;
  if (!thoughtSignatures) return false;
  return vendor === undefined ? thoughtSignatures.reachOnlyGoogle : vendor === 'google';
}

function signatureOf({ thoughtSignature, source }: Part | Entry, format: Format): string | undefined {
  return thoughtSignature ?? (source && codecs[format].thoughtSignatures?.of(source));
}

/** The parts of an entry in this format, each with the signature that its source holds. */
export function signedParts({ parts }: Entry, format: Format): Part[] {
  return parts.map((part) => {
    // The source of Chat's reasoning is its whole message, whose signature is that of the text.
    const isOwn = part.kind !== 'result' && part.source?.role === undefined;
    const thoughtSignature = isOwn ? signatureOf(part, format) : undefined;
    return thoughtSignature === part.thoughtSignature ? part : { ...part, thoughtSignature };
  });
}

/** The entry on its way to another format, with the signatures that go with it and no others. */
export function withSignatures(entry: Entry, from: Format, to: Format | undefined): Entry {
  if (to === undefined || entry.role !== 'assistant') {
    const unsigned = (part: Part): Part =>
      part.thoughtSignature === undefined ? part : { ...part, thoughtSignature: undefined };
    return { ...entry, parts: entry.parts.map(unsigned) };
  }
  const parts = signedParts(entry, from);
  // Chat signs a reply's text on its message. Gemini's streams sign it on an empty last text, which the others drop.
  const last = parts.at(-1);
  const isDropped = last?.kind === 'text' && last.text === '' && !codecs[to].keepsSignedParts;
  const thoughtSignature = signatureOf(entry, from) ?? (isDropped ? last.thoughtSignature : undefined);
  const index = parts.findLastIndex((part) => part.kind === 'text' && part.text !== '');
  if (thoughtSignature !== undefined && index >= 0)
    parts[index] = { ...parts[index]!, thoughtSignature: parts[index]!.thoughtSignature ?? thoughtSignature };
  return { ...entry, parts };
}

/** The JSON text of a message in the target's format, without signatures where the model is another vendor's. */
export function withoutForeignSignatures(json: string, { format, counter: { rules } }: Target): string {
  const { thoughtSignatures } = codecs[format];
  const isForeign = rules?.vendor !== undefined && rules.vendor !== 'google';
  if (!thoughtSignatures || !isForeign || !/thought_?signature/i.test(json)) return json;
  const message = objectOf(parseJson(json));
  const unsigned = thoughtSignatures.removeFrom(message);
  return unsigned === message ? json : JSON.stringify(unsigned);
}

/**
 * Gemini 3 refuses a reply of the current turn whose first call has no signature. Earlier turns get the placeholder
 * too, so that a message is the same in every prompt, and the provider's cache holds.
 */
export function withSignedCall(outgoing: Outgoing, { format, counter: { rules } }: Target): Outgoing {
  const { maker, thoughtSignatures } = codecs[format];
  if (!rules || (maker !== 'google' && !thoughtSignatures)) return outgoing;
  const { entry, report } = outgoing;
  const first = entry.parts.find(({ kind }) => kind === 'call');
  if (!first || signatureOf(first, format) !== undefined) return outgoing;
  // For a model that is not known, a call in Gemini's own format is taken to be as that model made it.
  if (!(rules.signsCalls ?? (maker === 'google' && !first.source))) return outgoing;
  report('signature_added');
  const parts = entry.parts.map((part) =>
    part === first ? { ...part, thoughtSignature: placeholder } : part,
  );
  return { ...outgoing, entry: withParts(entry, parts) };
}
