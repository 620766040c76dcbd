import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createFileRegistry, type DescMethod, fromBinary } from '@bufbuild/protobuf';
import { type FileDescriptorSet, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import type { OperationName } from '#contracts';

export const serviceName = 'turnlog.v1.TurnlogService';

/** As `npm run proto` compiled it. */
function compiled(name: string): FileDescriptorSet {
  const file = createRequire(import.meta.url).resolve(`#proto/${name}`);
  return fromBinary(FileDescriptorSetSchema, readFileSync(file));
}

const [contract, health] = [compiled('descriptors'), compiled('health')];

export const registry = createFileRegistry(contract);

export const healthService = createFileRegistry(health).getService('grpc.health.v1.Health')!;

export const servedFiles = [...contract.file, ...health.file];

export function methodOf(name: OperationName): DescMethod | undefined {
  return registry.getService(serviceName)?.method[name];
}
