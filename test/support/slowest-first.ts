import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Vitest starts large files first, and this small one would then run alone for two minutes at the end. */
const slowest = 'test/recall/locomo.spec.ts';

export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlowest = ({ moduleId }: TestSpecification) => Number(moduleId.endsWith(slowest));
    return (await super.sort(files)).toSorted((a, b) => isSlowest(b) - isSlowest(a));
  }
}
