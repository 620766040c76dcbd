import { wordSet } from './line-text.js';

export type Action = 'change' | 'delete' | 'move' | 'copy' | 'read' | 'search';

const verbs: readonly (readonly [Action, ReadonlySet<string>])[] = [
  ['delete', wordSet('delete remove rm unlink destroy')],
  ['move', wordSet('move rename mv')],
  ['copy', wordSet('copy cp')],
  [
    'change',
    wordSet(`
      add append apply approve archive assign book buy cancel change charge close commit create deploy disable edit
      enable exchange grant insert install invite merge modify overwrite patch pay place post publish purchase push put
      refund register reject release replace reply reschedule reserve reset restart restore return revert revoke save
      schedule send set submit subscribe suspend transfer undo uninstall unsubscribe update upload upsert write`),
  ],
  ['read', wordSet('get read view open show fetch cat load describe retrieve lookup look check inspect')],
  ['search', wordSet('search find grep glob list ls query tree')],
];

/** What the first known verb among the words does: `get_post` reads, and `create_list` changes. */
export function actionOf(words: readonly string[]): Action | undefined {
  for (const word of words) {
    const found = verbs.find(([, known]) => known.has(word));
    if (found) return found[0];
  }
  return undefined;
}

export function isChange(action: Action | undefined): boolean {
  return action !== undefined && action !== 'read' && action !== 'search';
}
