/** A prompt's `system` as a message of its format. It is the content of one, or Gemini's content without its role. */
export function systemMessageOf(system: unknown): Record<string, unknown> {
  const hasParts = typeof system === 'object' && system !== null && 'parts' in system;
  return hasParts ? { role: 'system', parts: system.parts } : { role: 'system', content: system };
}
