import { Injectable } from '@nestjs/common';
import { defaultSettings } from '#contracts';
import {
  type BoundedCache,
  Caches,
  Conversations,
  Ports,
  Projector,
  tenantOverrides,
} from '../../core/index.js';
import { Recall } from '../../recall/recall.js';
import { StatementIndex } from '../sources/statement-index.js';
import { RememberedUser } from './remembered-user.js';

export interface User {
  readonly tenant: string;
  readonly userId: string;
}

/** Keeps the busy users in memory. */
@Injectable()
export class RememberedUsers {
  private readonly users: BoundedCache<string, RememberedUser>;
  private readonly keys = new WeakMap<RememberedUser, string>();

  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly statements: StatementIndex,
    private readonly recall: Recall,
    private readonly projector: Projector,
    caches: Caches,
  ) {
    this.users = caches.withoutText({ share: 1 / 2, bytesOf: ({ bytes }) => bytes });
    caches.onErasure((streamId) => {
      for (const user of this.users.values()) user.dropText(streamId);
    });
  }

  /** With every write that was acknowledged before the call. */
  async current(user: User): Promise<RememberedUser> {
    const remembered = await this.withLog(user);
    await this.projector.read((projections) => remembered.follow(projections, { isCaughtUp: true }));
    while (!remembered.isWhole) await remembered.refresh([]);
    return this.weighed(remembered);
  }

  /** With all of the user's log, and the conversations as far as the projections have got. */
  async known(user: User, { except }: { except?: number }): Promise<RememberedUser> {
    const remembered = await this.withLog(user);
    await remembered.follow(this.ports.store.projections, { isCaughtUp: false, except });
    return remembered;
  }

  /** False where the projections are behind, so that a recent conversation may be missing. */
  async tryToCatchUp(remembered: RememberedUser): Promise<boolean> {
    const isCaughtUp = await this.projector.tryToCatchUp();
    await remembered.follow(this.ports.store.projections, { isCaughtUp });
    return isCaughtUp;
  }

  /** Call it after a use, which may have grown the entry. */
  weighed(remembered: RememberedUser): RememberedUser {
    this.users.weighAgain(this.keys.get(remembered)!, remembered);
    return remembered;
  }

  private async withLog({ tenant, userId }: User): Promise<RememberedUser> {
    const { ports, conversations, statements } = this;
    const { userMemory = defaultSettings.userMemory } = await tenantOverrides(ports.store, tenant);
    const userDigest = ports.store.directory.digest(tenant, userId);
    const key = `${userDigest.toString('base64')} ${userMemory}`;
    let remembered = this.users.get(key);
    if (!remembered) {
      const services = { ports, conversations, statements };
      remembered = new RememberedUser(
        services,
        { tenant, userDigest },
        userMemory,
        this.recall.newSharedIndex(),
      );
      this.users.set(key, remembered);
      this.keys.set(remembered, key);
    }
    await remembered.followLog(await conversations.findUserLog(tenant, userId));
    return remembered;
  }
}
