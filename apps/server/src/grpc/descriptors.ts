import { readFileSync } from 'node:fs';
import { createFileRegistry, type DescMethod, fromBinary } from '@bufbuild/protobuf';
import { type FileDescriptorSet, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import type { OperationName } from '#contracts';

export const serviceName = 'turnlog.v1.TurnlogService';

/** As `npm run proto` compiled it. The build copies the folder to the same place in dist. */
function compiled(name: string): FileDescriptorSet {
  const file = new URL(`../../../../libs/contracts/proto/${name}.binpb`, import.meta.url);
  return fromBinary(FileDescriptorSetSchema, readFileSync(file));
}

const contract = compiled('descriptors');

export const registry = createFileRegistry(contract);

export const servedFiles = [...contract.file, ...compiled('health').file];

export function methodOf(name: OperationName): DescMethod | undefined {
  return registry.getService(serviceName)?.method[name];
}
