// Bundles each entry point of package.json. Unbundled, a start loads 1,700 modules or more, and mostly waits for them.
import { readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { defineConfig, esmExternalRequirePlugin } from 'vite';

const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as Record<string, object>;
const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

/** Dependencies of many small files that a start needs. The bundle holds a copy of them, and of what they import. */
const inlined = new Set([
  '@bufbuild/protobuf',
  '@nestjs/common',
  '@nestjs/core',
  '@nestjs/cqrs',
  '@nestjs/platform-fastify',
  'image-size',
  'kysely',
  'rxjs',
  'zod',
]);

/** Nest imports these only for features that Turnlog does not use. */
const optionalInNest =
  /^(@nestjs\/(microservices|websockets|platform-express)|@fastify\/(multipart|static|view)|class-(transformer|validator))$/;

/** Each file in `dist` that package.json names is built from the source file of the same path. */
function entryPoints(): Record<string, string> {
  const targets = JSON.stringify([manifest.bin, manifest.exports, manifest.imports]);
  const paths = Array.from(targets.matchAll(/dist\/([^"]+)\.js"/g), ([, path = '']) => path);
  return Object.fromEntries(paths.map((path) => [path, `${path}.ts`]));
}

function isExternal(id: string, importer = ''): boolean {
  // Turnlog's packages import each other at run time, so each class exists once.
  if (id in manifest.imports!) return true;
  const name = /^(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? '';
  // `turnlog/nest` is a part of the user's app, so it takes the Nest that is installed there.
  if (inlined.has(name)) return importer.includes('/apps/embedded/src/nest/');
  return installed.includes(name) || optionalInNest.test(name);
}

export default defineConfig({
  logLevel: 'warn',
  // With this and no polyfill of `require`, the client imports nothing of Node and still runs in a browser.
  plugins: [esmExternalRequirePlugin({ external: [/^node:/, ...builtinModules] })],
  // RxJS gives Node its CommonJS build, from which nothing unused can be dropped.
  ssr: { noExternal: true, resolve: { conditions: ['es2015', 'module'] } },
  build: {
    ssr: true,
    target: 'node20',
    // `nest build` has put the type declarations there.
    emptyOutDir: false,
    license: { fileName: 'third-party-licenses.md' },
    rolldownOptions: {
      input: entryPoints(),
      external: isExternal,
      // Nest does not declare that only its index files have a side effect: they import reflect-metadata.
      treeshake: {
        moduleSideEffects: [{ test: /node_modules\/@nestjs\/[^/]+\/(?!index\.js)/, sideEffects: false }],
      },
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: 'chunks/[name]-[hash].js',
        keepNames: true,
        polyfillRequire: false,
        comments: { legal: true, annotation: true, jsdoc: false },
      },
    },
  },
});
