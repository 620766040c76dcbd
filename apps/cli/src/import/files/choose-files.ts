import { startsAsAiStudioPrompt } from '../formats/ai-studio.js';
import { isRolloutName, isThreadIndexName } from './rollout-files.js';

const exportName = /(?:^|[\\/])conversations(?:-\d+)?\.json(?:\.gz)?$/i;
const exportZipName = /(?:^|[\\/])conversations[^\\/]*\.zip$/i;
const jsonName = /\.(?:json|jsonl|ndjson)(?:\.gz|\.zst)?$/i;
const mediaName = /\.(?:png|jpe?g|gif|webp|wav|mp[34]|pdf|dat|zip)$/i;
const finderCopy = /(?:^|[\\/])\._/;
const aiStudioFolder = /(?:^|[\\/])Google AI Studio[\\/]/;
const codexHomeFile = /(?<=^|[\\/])(?:config\.toml|auth\.json|history\.jsonl|session_index\.jsonl)$/;
const codexSession = /^(?:archived_)?sessions[\\/]/;

export interface Listing {
  readonly names: readonly string[];
  /** A zip inside a zip cannot be read. */
  readonly opensZips: boolean;
  /** The start of a file's text. */
  headOf(name: string): Promise<string>;
}

/** The files of a folder or a zip that hold conversations. Apps keep settings and uploads beside them, also as JSON. */
export async function chooseFiles(listing: Listing): Promise<string[]> {
  const names = withoutCodexSettings(listing.names.filter((name) => !finderCopy.test(name)));
  const zips = names.filter((name) => exportZipName.test(name));
  const json = names.filter((name) => jsonName.test(name) && !aiStudioFolder.test(name));
  const exported = json.filter((name) => exportName.test(name));
  const chosen = exported.length > 0 ? exported : [...json, ...(listing.opensZips ? zips : [])];
  const isJson = new Set(json);
  for (const name of names) {
    if (isJson.has(name) || mediaName.test(name)) continue;
    if (startsAsAiStudioPrompt(await listing.headOf(name))) chosen.push(name);
  }
  if (chosen.length === 0 && zips.length > 0)
    throw new Error(`holds its conversations in another zip. Unpack it, and import ${zips[0]}.`);
  if (chosen.length === 0)
    throw new Error('holds no .json or .jsonl file, and no AI Studio prompt. If it holds a zip, name that.');
  return chosen.sort();
}

/** Codex's own folder also has its credentials, skills and whole checkouts, none of which may be opened. */
function withoutCodexSettings(names: readonly string[]): readonly string[] {
  const rollouts = names.filter(isRolloutName);
  const folders = new Set(
    names.filter((name) => codexHomeFile.test(name)).map((name) => name.replace(codexHomeFile, '')),
  );
  const isSessionOf = (home: string, name: string): boolean =>
    name.startsWith(home) && codexSession.test(name.slice(home.length));
  const homes = [...folders].filter((folder) => rollouts.some((name) => isSessionOf(folder, name)));
  return names.filter((name) => {
    const home = homes.findLast((folder) => name.startsWith(folder));
    return home === undefined || isSessionOf(home, name) || isThreadIndexName(name);
  });
}
