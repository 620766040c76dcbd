import { hasDirectives, textPart, withParts, type Entry } from '../content/entry.js';
import { codecs } from '../formats/codecs.js';
import { hasStrictRoles, outsideTurns, type Report, type Target, type TurnMessage } from './rendering.js';

/** Whether this is one of Anthropic's own system messages, for a model that takes it among the others. */
function staysInPlace(entry: Entry, stored: TurnMessage, { format, counter: { rules } }: Target): boolean {
  if (!rules || stored.message.format !== format || !codecs[format].canStayInPlace?.(entry)) return false;
  if (stored.messageId === outsideTurns && !hasDirectives(entry)) return false;
  if (rules.systemMessages === 'after-user') return true;
  // For a model that is not known, the app's own message is the best sign of what it takes.
  if (rules.vendor !== undefined) return false;
  return rules.systemMessages === undefined ? hasDirectives(entry) : rules.systemMessages === 'anywhere';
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
  const losesSetup = rules !== undefined && stored.message.entries[0]!.changesSetup !== undefined;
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
