import { hasDirectives, textPart, withParts, type Entry } from '../content/entry.js';
import { isMasked } from '../content/setup.js';
import { codecs } from '../formats/codecs.js';
import { takesSetup } from './carry-setup.js';
import { hasStrictRoles, outsideTurns, type Report, type Target, type TurnMessage } from './rendering.js';

/** Whether this is one of Anthropic's own system messages, for a model that takes it among the others. */
function staysInPlace(entry: Entry, stored: TurnMessage, target: Target): boolean {
  if (stored.message.format !== target.format || !takesSetup(target)) return false;
  if (hasDirectives(entry)) return !entry.setup?.toolChanges.some(isMasked);
  const isModelNamed = target.counter.rules?.systemMessages !== undefined;
  return (
    isModelNamed &&
    stored.messageId !== outsideTurns &&
    codecs[target.format].keepsPlainSystemInPlace === true
  );
}

function goesAsUser({ messageId }: TurnMessage, target: Target): boolean {
  const systemMessages = target.counter.rules?.systemMessages;
  if (messageId === outsideTurns) return systemMessages === 'none';
  return hasStrictRoles(target) || systemMessages === 'first' || systemMessages === 'none';
}

/** A system message or an instruction, in the role that the model takes it in. */
export function systemEntry(entry: Entry, stored: TurnMessage, target: Target, report: Report): Entry {
  if (staysInPlace(entry, stored, target)) return { ...entry, isInPlace: true };
  const { rules } = target.counter;
  // Only a system message in its place can change the tools or the effort.
  const losesSetup = rules !== undefined && stored.message.entries[0]!.setup !== undefined;
  if (losesSetup) report('part_dropped');
  const said = losesSetup
    ? withParts(
        entry,
        entry.parts.filter(({ kind }) => kind !== 'opaque'),
      )
    : entry;
  if (said.parts.length === 0) return said;
  if (goesAsUser(stored, target)) {
    report('system_as_user');
    return { role: 'user', parts: [textPart('[System message]'), ...said.parts] };
  }
  if (rules?.vendor !== 'other' || said.source?.role !== 'developer') return said;
  report('developer_as_system');
  return { ...said, source: { ...said.source, role: 'system' }, verbatim: false };
}
