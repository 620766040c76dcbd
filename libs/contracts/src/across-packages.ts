/**
 * `turnlog` and `turnlog-client` each have their own copy of the error classes, and an app may have both packages.
 * This makes `instanceof` one copy hold for the errors of the other too. Subclasses keep the usual test.
 */
export function recogniseAcrossPackages(type: new (...args: never[]) => Error, name: string): void {
  const mark = Symbol.for(`turnlog.${name}`);
  Object.defineProperty(type.prototype, mark, { value: true });
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, value: unknown): boolean {
      return this === type ? mark in Object(value) : Function.prototype[Symbol.hasInstance].call(this, value);
    },
  });
}
