import { redactionMark } from '#contracts';
import type { JsonObject } from './json.js';

/** A system message's order to offer the model a tool, or to withdraw one. */
export interface ToolChange {
  /** Tells the tool from all others. */
  readonly tool: string;
  /** Whether it holds the tool's definition, which later changes may refer to. */
  readonly defines: boolean;
  readonly source: JsonObject;
}

/** What one of Anthropic's system messages changes for the rest of the conversation. */
export interface Setup {
  readonly toolChanges: readonly ToolChange[];
  readonly effort?: unknown;
}

export function unlessEmpty(setup: Setup): Setup | undefined {
  return setup.toolChanges.length > 0 || setup.effort != null ? setup : undefined;
}

/** Whether a redaction has masked the tool's name, which the provider then refuses. */
export function isMasked({ tool }: ToolChange): boolean {
  return tool.includes(redactionMark);
}

/** What several changes come to: the last effort, and for each tool its last definition and its last change. */
export function netSetup(setups: readonly Setup[]): Setup {
  const changes = setups.flatMap(({ toolChanges }) => toolChanges).filter((change) => !isMasked(change));
  const lastOfEachTool = (list: readonly ToolChange[]): Iterable<ToolChange> =>
    new Map(list.map((change) => [change.tool, change])).values();
  const kept = new Set([
    ...lastOfEachTool(changes),
    ...lastOfEachTool(changes.filter(({ defines }) => defines)),
  ]);
  return {
    toolChanges: changes.filter((change) => kept.has(change)),
    effort: setups.findLast(({ effort }) => effort != null)?.effort,
  };
}
