import { readFileSync } from 'node:fs';
import { fieldPath, invalidField } from '#contracts';
import { builtInModels, ModelTable, ownModelsSchema } from '#messages';

function jsonIn(path: string, setting: string): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw invalidField(setting, `expected the path of a JSON file in UTF-8 (${code ?? message}).`);
  }
}

/** The built-in table of models, with the operator's rows from the file at `path`. */
export function readModels(path: string | undefined, setting = 'TURNLOG_MODELS'): ModelTable {
  if (path === undefined) return builtInModels;
  const { data, error } = ownModelsSchema.safeParse(jsonIn(path, setting));
  if (!error) return new ModelTable(data);
  const issue = error.issues[0]!;
  const { message } = issue.code === 'invalid_key' ? issue.issues[0]! : issue;
  if (issue.path.length === 0)
    throw invalidField(setting, "expected an object whose keys are models' names.");
  throw invalidField(setting, `${fieldPath(issue.path)}: ${message}.`);
}
