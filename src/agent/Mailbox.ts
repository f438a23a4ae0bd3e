import type { Letter } from "../../services/Journal.ts"

/** The letters of one session that its actor has seen and its journal has yet to take in. */
export class Mailbox {
  private readonly waiting = new Map<string, Letter>()
  /** A read of the store may be older than the write that takes a letter, so taken keys stay known. */
  private readonly seen = new Set<string>()

  knows(key: string): boolean {
    return this.seen.has(key)
  }

  add(letters: ReadonlyArray<Letter>): void {
    for (const letter of letters) {
      if (this.seen.has(letter.key)) continue
      this.seen.add(letter.key)
      this.waiting.set(letter.key, letter)
    }
  }

  /** The first that asks for a turn. */
  waking(): Letter | undefined {
    for (const letter of this.waiting.values()) if (letter.wake) return letter
    return undefined
  }

  take(): ReadonlyArray<Letter> {
    const letters = [...this.waiting.values()]
    this.waiting.clear()
    return letters
  }

  get isEmpty(): boolean {
    return this.waiting.size === 0
  }

  /** Leaves the store as the only record. */
  forget(): void {
    this.waiting.clear()
    this.seen.clear()
  }
}
