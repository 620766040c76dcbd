/** Published for an error that has no caller to receive it. The work that failed is tried again. */
export class BackgroundFailed {
  constructor(
    readonly during: string,
    readonly error: unknown,
  ) {}
}
