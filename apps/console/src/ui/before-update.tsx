import { Component, type ReactNode } from 'react';

/** Calls the last render's `measure` just before React changes that render's DOM. No hook runs at that moment. */
export class BeforeUpdate extends Component<{ measure: () => void }> {
  override getSnapshotBeforeUpdate(last: { measure: () => void }): null {
    last.measure();
    return null;
  }

  // React asks for this beside `getSnapshotBeforeUpdate`.
  override componentDidUpdate(): void {}

  override render(): ReactNode {
    return null;
  }
}
