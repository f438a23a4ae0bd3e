import * as Effect from "effect/Effect"
import type { Letter } from "../../services/Journal.ts"

export type Note = Extract<Letter, { readonly text: string }>

/** The letters of one session that its actor has seen and its journal has yet to take in. */
export class Mailbox {
  private readonly waiting = new Map<string, Letter>()
  /** A read of the store may be older than the write that takes a letter, so taken keys stay known. */
  private readonly seen = new Set<string>()
  private readonly hushed = new Set<string>()
  private readonly waiters = new Set<() => void>()

  knows(key: string): boolean {
    return this.seen.has(key)
  }

  add(letters: ReadonlyArray<Letter>): void {
    for (const letter of letters) {
      if (this.seen.has(letter.key)) continue
      this.seen.add(letter.key)
      this.waiting.set(letter.key, letter)
    }
    for (const look of this.waiters) look()
  }

  drop(key: string): void {
    this.seen.add(key)
    this.waiting.delete(key)
    this.hushed.delete(key)
  }

  get(key: string): Letter | undefined {
    return this.waiting.get(key)
  }

  get all(): ReadonlyArray<Letter> {
    return [...this.waiting.values()]
  }

  /** Those that the model is to read. */
  get notes(): ReadonlyArray<Note> {
    return this.waiting.size === 0 ? [] : this.all.filter((letter) => "text" in letter)
  }

  get asksForTurn(): boolean {
    return (
      this.waiting.size > 0 && this.all.some((each) => !this.hushed.has(each.key) && (!("wake" in each) || each.wake))
    )
  }

  /** The letters stay, but ask for no more turns: one for them has failed, or must wait. */
  hush(): void {
    for (const key of this.waiting.keys()) this.hushed.add(key)
  }

  /** Waits until `find` gives something, looking again whenever letters come. */
  await<A>(find: () => A | undefined): Effect.Effect<A> {
    return Effect.async((resume) => {
      const look = () => {
        const found = find()
        if (found !== undefined && this.waiters.delete(look)) resume(Effect.succeed(found))
      }
      this.waiters.add(look)
      look()
      return Effect.sync(() => this.waiters.delete(look))
    })
  }

  /** Leaves the store as the only record. */
  forget(): void {
    for (const kept of [this.waiting, this.seen, this.hushed]) kept.clear()
  }
}
