/** Calls to a model that are not answered for as long as any hang lasts. */
export class HungCalls {
  private hangs = 0;
  private readonly waiting: (() => void)[] = [];

  begin() {
    this.hangs++;
  }

  end() {
    if (--this.hangs === 0) for (const answer of this.waiting.splice(0)) answer();
  }

  whenOver(answer: () => void) {
    if (this.hangs === 0) answer();
    else this.waiting.push(answer);
  }
}
