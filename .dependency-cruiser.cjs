// Imports point down this list only.
const layers = [
  'apps/cli',
  'apps/server',
  'apps/embedded',
  'apps/console',
  'libs/client',
  'libs/service',
  'libs/memory',
  'libs/store',
  'libs/summarizer',
  'libs/recall',
  'libs/threads',
  'libs/pacing',
  'libs/context',
  'libs/conversation',
  'libs/messages',
  'libs/readable',
  'libs/contracts',
];
const tests = '\\.spec\\.tsx?$|/testing/';

module.exports = {
  forbidden: [
    ...layers.slice(1).map((layer, index) => ({
      name: `${layer}-imports-downward`,
      severity: 'error',
      from: { path: `^${layer}/` },
      to: { path: `^(${layers.slice(0, index + 1).join('|')})/` },
    })),
    {
      name: 'pure-libraries-do-no-io',
      severity: 'error',
      from: { path: '^libs/(context|conversation|messages|readable)/', pathNot: tests },
      to: { dependencyTypes: ['core'], pathNot: '^(node:)?(crypto|buffer|util|zlib)$' },
    },
    {
      name: 'nest-stays-out-of-the-client-and-the-domain',
      severity: 'error',
      from: { path: '^(apps|libs)/', pathNot: '^(apps/(server|embedded)|libs/(service|memory))/' },
      to: { path: 'node_modules/@nestjs/' },
    },
    {
      name: 'the-client-knows-only-the-contracts',
      severity: 'error',
      from: { path: '^libs/client/', pathNot: tests },
      to: { path: '^libs/', pathNot: '^libs/(client|contracts)/' },
    },
    {
      name: 'the-langchain-adapter-needs-only-its-core',
      severity: 'error',
      from: { path: '^libs/', pathNot: tests },
      to: { path: 'node_modules/(langchain/|@langchain/(?!core/))' },
    },
    {
      name: 'packages-meet-at-their-index',
      severity: 'error',
      from: { path: '^((?:apps|libs)/[^/]+)/', pathNot: tests },
      to: { path: '^(apps|libs)/', pathNot: ['^$1/', '^(apps|libs)/[^/]+/src/index\\.ts$'] },
    },
    {
      name: 'the-core-of-memory-knows-no-capability',
      severity: 'error',
      from: { path: '^libs/memory/src/core/' },
      to: { path: '^libs/memory/src/(?!core/)' },
    },
    {
      name: 'capabilities-use-the-core-by-its-index-and-never-the-wiring',
      severity: 'error',
      from: { path: '^libs/memory/src/(?!core/|wiring/)[^/]+/', pathNot: tests },
      to: { path: '^libs/memory/src/(core/(?!index\\.ts)|wiring/|index\\.ts)' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    { name: 'no-unresolved-imports', severity: 'error', from: {}, to: { couldNotResolve: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['turnlog-source', 'import', 'node', 'default', 'types'],
    },
  },
};
