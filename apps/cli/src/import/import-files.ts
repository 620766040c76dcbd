import { basename } from 'node:path';
import type { Turnlog } from '#client';
import { wholeFile } from './files/json-records.js';
import { otherFiles, type Source, sourcesAt, standardInput, unreadable } from './files/sources.js';
import { RolloutFiles } from './files/rollout-files.js';
import { LeftOut } from './formats/history.js';
import { type ReadResult, readHistories } from './read-histories.js';
import { type Imported, Upload } from './upload.js';

export interface ImportChoices {
  /** The owner of conversations that name none. */
  readonly user?: string;
  readonly userMemory?: boolean;
  readonly prefix?: string;
  /** Replaces the id that the file gives. */
  readonly id?: string;
}

export interface Skipped {
  readonly file: string;
  readonly place: string;
  readonly conversationId?: string;
  readonly reason: string;
}

/** One run over some files. Its fields can be read while it goes, and after it has failed. */
export class FileImport {
  readonly conversations: Imported[] = [];
  readonly skipped: Skipped[] = [];
  readonly leftOut = new LeftOut();
  readonly bytes = { read: 0, total: 0 };
  /** How many conversations got user memory, though their records name no user. */
  ownerless = 0;
  private readonly upload: Upload;

  constructor(
    private readonly turnlog: Turnlog,
    private readonly choices: ImportChoices,
  ) {
    this.upload = new Upload(turnlog);
  }

  async run(paths: readonly string[]): Promise<void> {
    const found: { path: string; sources: Source[] }[] = [];
    for (const path of paths) {
      try {
        found.push({ path, sources: await sourcesAt(path, this.leftOut) });
      } catch (error) {
        this.skipped.push({ file: path, place: wholeFile, reason: unreadable(error) });
      }
    }
    const all = found.flatMap(({ sources }) => sources);
    const rollouts = new RolloutFiles(all);
    for (const source of all) if (!rollouts.isAuxiliary(source)) this.bytes.total += source.bytes;

    for (const { path, sources } of found) {
      const own = sources.filter((source) => !rollouts.isAuxiliary(source));
      if (own.length > 0) await this.importPath(path, own, rollouts);
    }
    await this.upload.finish();
    if (this.choices.userMemory) await this.turnOnUserMemory();
  }

  private async importPath(path: string, sources: readonly Source[], rollouts: RolloutFiles): Promise<void> {
    let [records, hasHistory] = [0, false];
    const sideFiles: Skipped[] = [];
    for (const source of sources) {
      for await (const result of this.resultsOf(source, rollouts)) {
        records += 1;
        hasHistory ||= 'history' in result;
        if ('problem' in result && result.isSideFile && sources.length > 1)
          sideFiles.push({ file: source.name, place: result.place, reason: result.problem });
        else await this.importOne(source.name, result);
      }
    }
    if (hasHistory) this.leftOut.add(otherFiles, sideFiles.length);
    else this.skipped.push(...new Map(sideFiles.map((skipped) => [skipped.reason, skipped])).values());
    if (records === 0) this.skipped.push({ file: path, place: wholeFile, reason: 'holds no conversation.' });
  }

  /** After the upload, so that a conversation whose record was refused is neither created nor changed. */
  private async turnOnUserMemory(): Promise<void> {
    for (const conversationId of new Set(this.conversations.map((imported) => imported.conversationId)))
      await this.turnlog.putConversation({ conversationId, settings: { userMemory: true } });
  }

  private async *resultsOf(source: Source, rollouts: RolloutFiles): AsyncGenerator<ReadResult> {
    const fileName = source.name === standardInput ? undefined : basename(source.name);
    try {
      yield* readHistories(this.counted(source), this.leftOut, { fileName, rollouts });
    } catch (error) {
      yield { place: wholeFile, problem: unreadable(error) };
    }
  }

  private async *counted(source: Source): AsyncGenerator<Buffer> {
    for await (const chunk of source.read()) {
      this.bytes.read += chunk.length;
      yield chunk;
    }
  }

  private async importOne(file: string, result: ReadResult): Promise<void> {
    const { place } = result;
    if ('problem' in result) return void this.skipped.push({ file, place, reason: result.problem });
    const { history } = result;
    if (history.messages.length === 0) return this.leftOut.add('conversations with no message');
    const { user, userMemory, prefix = '', id = history.conversationId } = this.choices;
    const conversationId = prefix + id;
    const userId = history.userId ?? user;
    await this.upload.add({ ...history, conversationId, userId }, (outcome) => {
      if ('reason' in outcome) this.skipped.push({ file, place, conversationId, ...outcome });
      else this.conversations.push(outcome);
      if (userMemory && userId === undefined && !('reason' in outcome)) this.ownerless += 1;
    });
  }
}
