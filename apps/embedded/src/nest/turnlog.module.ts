import {
  ConfigurableModuleBuilder,
  type DynamicModule,
  Logger,
  Module,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { Turnlog } from '#client';
import { EmbeddedTurnlog } from '../embedded-turnlog.js';
import { openTurnlog } from '../open-turnlog.js';
import type { EmbeddedOptions } from '../options.js';
import { CommitPublisher } from './commit-publisher.js';

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<EmbeddedOptions>()
  .setClassMethodName('forRoot')
  .setExtras({ isGlobal: true }, (module, { isGlobal }) => ({ ...module, global: isGlobal }))
  .build();

function open(publisher: CommitPublisher, options: EmbeddedOptions = {}): Promise<EmbeddedTurnlog> {
  const logger = new Logger('Turnlog');
  return openTurnlog({
    ...options,
    onError: options.onError ?? ((error) => logger.error(error.message)),
    onCommit: (commit) => Promise.all([publisher.publish(commit), options.onCommit?.(commit)]),
  });
}

/** Runs Turnlog inside a Nest app, and provides its client as both `Turnlog` and `EmbeddedTurnlog`. */
@Module({
  providers: [
    CommitPublisher,
    { provide: Turnlog, useExisting: EmbeddedTurnlog },
    { provide: EmbeddedTurnlog, useFactory: open, inject: [CommitPublisher, MODULE_OPTIONS_TOKEN] },
  ],
  exports: [Turnlog, EmbeddedTurnlog],
})
export class TurnlogModule extends ConfigurableModuleClass implements OnApplicationShutdown {
  constructor(private readonly turnlog: EmbeddedTurnlog) {
    super();
  }

  static override forRoot(options: EmbeddedOptions & { isGlobal?: boolean } = {}): DynamicModule {
    return super.forRoot(options);
  }

  /** The last of Nest's hooks, so the app can still call Turnlog from the earlier ones. */
  onApplicationShutdown(): Promise<void> {
    return this.turnlog.close();
  }
}
