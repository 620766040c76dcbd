import { z } from 'zod';
import { families, type Family, unknownModel } from './families.js';
import { type ModelFacts, type ModelRules, modelRulesSchema } from './model-rules.js';
import { listedWindows } from './windows.js';

/** An operator's own models, by name. A name that ends in `*` stands for all that begin like it. */
export const ownModelsSchema = z.record(
  z.string().regex(/^[^*]+\*?$|^\*$/, 'a name may have one *, at its end'),
  z.strictObject({
    ...modelRulesSchema.shape,
    /** The name of a known model, whose facts apply where none is given here. */
    like: z
      .string()
      .refine(
        (name) => familyOf(name.trim().toLowerCase()),
        'expected the name of a model that Turnlog knows',
      )
      .optional(),
    windowTokens: z.int().min(1).optional(),
  }),
);

export type OwnModels = z.infer<typeof ownModelsSchema>;

/** OpenAI's models for chat apps have a smaller window than the others of their version. */
const chatVariant = { names: /gpt-.*chat/, windowTokens: 128_000 };
/** A count of parameters, Ollama's tag or a file's name: such a model has the window that its server was given. */
const localName = /\db\b|:latest$|\.gguf/;

function isOf({ names, from }: Family, name: string): boolean {
  const match = names.exec(name);
  if (!match || !from) return match !== null;
  const [major, minor] = [Number(match[1]), Number(match[2] ?? 0)];
  return major === from[0] ? minor >= from[1] : major > from[0];
}

function familyOf(name: string): Family | undefined {
  return families.find((family) => isOf(family, name));
}

/** Finds `claude-opus-4-8` also as `anthropic/claude-opus-4.8:online`, `us.anthropic.claude-opus-4-8-v1` or with a date. */
function listedWindowOf(name: string): number | undefined {
  const bare = name.replace(/^.*(?:\/|anthropic\.)/, '').replace(/:\w+$/, '');
  const undated = bare.replace(/-v1$/, '').replace(/[-@](?:\d{8}|\d{4}-\d\d-\d\d)$/, '');
  const spellings = [bare, undated, undated.replaceAll('.', '-')];
  return spellings.map((spelling) => listedWindows.get(spelling)).find((tokens) => tokens !== undefined);
}

function windowOf(name: string, { vendor, windowTokens: usual }: Family): number | undefined {
  if (vendor === 'other' && localName.test(name)) return undefined;
  const isChatVariant = usual !== undefined && chatVariant.names.test(name);
  return listedWindowOf(name) ?? (isChatVariant ? Math.min(usual, chatVariant.windowTokens) : usual);
}

function builtInFactsOf(name: string): ModelFacts {
  const family = familyOf(name) ?? unknownModel;
  const { names: _names, from: _from, ...facts } = family;
  return { ...facts, windowTokens: windowOf(name, family) };
}

/** What is known of models: the operator's own rows, on top of the built-in ones. */
export class ModelTable {
  readonly #own: readonly (readonly [name: string, row: OwnModels[string]])[];

  constructor(own: OwnModels = {}) {
    const rows = Object.entries(own).map(([name, row]) => [name.trim().toLowerCase(), row] as const);
    // Later rows override earlier ones, so that a whole name wins over a pattern, and a longer pattern over a shorter one.
    const rankOf = (name: string): number => (name.endsWith('*') ? name.length : Number.MAX_SAFE_INTEGER);
    this.#own = rows.toSorted(([a], [b]) => rankOf(a) - rankOf(b));
  }

  factsOf(model: string | undefined): ModelFacts {
    if (!model) return {};
    const name = model.toLowerCase();
    const isNamedBy = (own: string): boolean =>
      own.endsWith('*') ? name.startsWith(own.slice(0, -1)) : name === own;
    const rows = this.#own.flatMap(([own, row]) => (isNamedBy(own) ? row : []));
    const { like = name, ...facts }: OwnModels[string] = Object.assign({}, ...rows);
    return { ...builtInFactsOf(like.trim().toLowerCase()), ...facts };
  }

  /** The facts that bear on a prompt's text and tokens. */
  rulesOf(model: string | undefined): ModelRules {
    const { windowTokens: _window, ...rules } = this.factsOf(model);
    return rules;
  }
}

export const builtInModels = new ModelTable();
