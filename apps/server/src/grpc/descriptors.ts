import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createFileRegistry, type DescMethod, fromBinary } from '@bufbuild/protobuf';
import { type FileDescriptorSet, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import type { OperationName } from '#contracts';

export const serviceName = 'turnlog.v1.TurnlogService';

const require = createRequire(import.meta.url);

/** Reads a file that `npm run proto` compiled. */
function compiled(file: string): FileDescriptorSet {
  return fromBinary(FileDescriptorSetSchema, readFileSync(file));
}

const contract = compiled(require.resolve('#proto/descriptors'));
const health = compiled(require.resolve('#proto/health'));

export const registry = createFileRegistry(contract);

export const healthService = createFileRegistry(health).getService('grpc.health.v1.Health')!;

export const servedFiles = [...contract.file, ...health.file];

export function methodOf(name: OperationName): DescMethod | undefined {
  return registry.getService(serviceName)?.method[name];
}
