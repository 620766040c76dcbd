import type { Call, Role } from '../../content/entry.js';

/** What one shortened part may take. */
export interface Room {
  /** Its o200k tokens, without the reference. */
  readonly tokens: number;
  /** Whether the whole message must be as small as it can be. */
  readonly isSmallest: boolean;
  /** The sentence that says where the whole is. */
  readonly reference: string;
}

/** How one renderer shortens a part. A released wording never changes, because recorded prompts are replayed. */
export interface Wording {
  text(text: string, role: Role, room: Room): string;
  call(call: Call, room: Room): Call;
}
