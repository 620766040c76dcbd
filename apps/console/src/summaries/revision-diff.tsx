import './diff.css';
import { diffLines } from 'diff';
import { type ReactNode, useMemo } from 'react';
import type { Summary } from '../api/types.js';
import { ShowMore } from '../ui/show-more.js';
import { Text } from '../ui/text.js';

interface Line {
  readonly change: 'added' | 'removed' | 'kept';
  readonly text: string;
}

interface RevisionDiffProps {
  readonly revisions: readonly Summary[];
  /** It is compared with the one before. */
  readonly summaryRevision: number;
  readonly mark?: string;
  readonly first?: number;
}

const signs = { added: '+', removed: '−', kept: ' ' };

export function RevisionDiff({ revisions, summaryRevision, mark, first = 12 }: RevisionDiffProps): ReactNode {
  const [before, after] = [summaryRevision - 1, summaryRevision].map((wanted) =>
    revisions.find((revision) => revision.summaryRevision === wanted),
  );
  const [was, is] = [textOf(before), textOf(after)];
  const lines = useMemo(() => changedLines(was, is), [was, is]);
  if (!before || !after) return null;
  return (
    <figure className="diff">
      <figcaption>
        <bdi>
          r{before.summaryRevision} {before.summarizerVersion}
        </bdi>{' '}
        →{' '}
        <bdi>
          r{after.summaryRevision} {after.summarizerVersion}
        </bdi>
      </figcaption>
      <ShowMore items={lines} first={first}>
        {({ change, text }, index) => (
          <div key={index} data-change={change}>
            <span role="img" aria-label={change}>
              {signs[change]}
            </span>
            <Text text={text} mark={change === 'removed' ? undefined : mark} />
          </div>
        )}
      </ShowMore>
    </figure>
  );
}

function textOf(summary: Summary | undefined): string {
  return summary?.erased ? '(erased)' : (summary?.text ?? '');
}

/** Texts too unlike to compare quickly are shown as one replacement. */
function changedLines(before: string, after: string): Line[] {
  const changes = diffLines(`${before}\n`, `${after}\n`, { maxEditLength: 1000 }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return changes.flatMap(({ value, added, removed }): Line[] => {
    const change = added ? 'added' : removed ? 'removed' : 'kept';
    const texts = value.split('\n').filter((text) => text !== '');
    if (change === 'kept' && texts.length > 2) return [{ change, text: `… ${texts.length} unchanged lines` }];
    return texts.map((text) => ({ change, text }));
  });
}
