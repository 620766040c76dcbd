import { invalidField } from '#contracts';
import { Pattern } from '#messages';

export function patternOf(text: string, loose: boolean | undefined): Pattern {
  const pattern = new Pattern(text, { loose });
  if (pattern.isEmpty)
    throw invalidField('text', 'has only spaces and dashes, which loose ignores. Leave loose out.');
  return pattern;
}
