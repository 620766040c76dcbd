import { type ServiceError, status } from '@grpc/grpc-js';
import { expect } from 'vitest';
import type { Turnlog } from '#client';
import {
  errorTable,
  type Operation,
  type OperationName,
  operations,
  type Problem,
  type TurnlogError,
} from '#contracts';
import type { Store } from '#store';
import { startEmbedded } from '../../apps/embedded/src/start-embedded.js';
import { GrpcClient, problemIn } from '../grpc/client.js';
import type { TestServer } from '../support/server.js';

export const limits = { TURNLOG_MAX_REQUEST_BYTES: '200000', TURNLOG_MAX_MESSAGES: '100' };

export type Refusal = Pick<Problem, 'code' | 'detail' | 'path' | 'requiredTokens' | 'retryAfterMs'>;

/** A stream is answered as a list. */
export type Outcome = { answer: any; refusal?: undefined } | { answer?: undefined; refusal: Refusal };

export interface Transport {
  send(name: OperationName, fields: object, key?: string): Promise<Outcome>;
  close(): unknown;
}

export const isArchive = (name: OperationName) => name === 'exportConversation' || name === 'exportMemories';

function typedClient(clientWith: (key?: string) => Turnlog, close?: Transport['close']): Transport {
  return {
    async send(name, fields, key) {
      const operation: Operation = operations[name];
      try {
        const answer = (clientWith(key)[name] as (fields: object) => any)(fields);
        if (!operation.streams) return { answer: await answer };
        const items = [];
        for await (const item of answer) items.push(item);
        return { answer: items };
      } catch (error) {
        const { code, message, facts } = error as TurnlogError;
        if (!(code in errorTable)) throw error;
        return { refusal: { code, detail: message, ...facts } };
      }
    },
    close: () => close?.(),
  };
}

const rest = (server: TestServer) => typedClient((key = '') => server.clientWith(key));

async function inProcess(_server: TestServer, store: Store) {
  const turnlog = await startEmbedded({ maxRetries: 0, onError() {} }, limits, { store });
  return typedClient((apiKey) => (apiKey === undefined ? turnlog : turnlog.as({ apiKey })), turnlog.close);
}

function grpc(server: TestServer): Transport {
  const client = new GrpcClient(server.grpcAddress);
  return {
    async send(name, fields, key) {
      try {
        const answer = await client.call(name, fields, key);
        return { answer: isArchive(name) ? answer.map(({ line }: any) => line) : answer };
      } catch (error) {
        const failure = error as ServiceError;
        if (!failure.metadata?.get('turnlog-code').length) throw error;
        const { code, detail, path, requiredTokens, retryAfterMs }: Problem = problemIn(failure);
        expect(status[failure.code]).toBe(errorTable[code].grpc);
        expect(failure.details).toBe(detail);
        expect(failure.metadata.get('turnlog-code')).toEqual([code]);
        return { refusal: { code, detail, path, requiredTokens, retryAfterMs } };
      }
    },
    close: () => client.close(),
  };
}

export const transports = { REST: rest, gRPC: grpc, embedded: inProcess };
