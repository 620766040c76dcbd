// Preloaded into every Node process of a run of .ci/sdks. It notes the folder of each package that the process loads.
import { appendFileSync } from 'node:fs';
import { registerHooks } from 'node:module';

const noted = new Set();

registerHooks({
  load(url, context, nextLoad) {
    const [folder] = /^file:.*\/node_modules\/(?:@[^/]+\/)?[^/.][^/]*\//.exec(url) ?? [];
    if (folder && !noted.has(folder)) {
      noted.add(folder);
      appendFileSync(process.env.TURNLOG_TEST_LOADS, `${folder}\n`);
    }
    return nextLoad(url, context);
  },
});
