import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Whole } from "../../tool/input.ts"

interface Page<Item> {
  readonly items: ReadonlyArray<Item>
  readonly next: string | false | undefined
  /** The vendor left items out, and offers no way to them. */
  readonly isCut?: boolean
}

const maxPages = 100

export const Limit = Schema.optional(Whole(1, 1000))

/** Up to `limit` items, and whether more were left. `size` is how many to ask for, at most 100. */
export const collect = Effect.fnUntraced(function* <Item, E>(
  limit: number,
  fetch: (cursor: string | undefined, size: number) => Effect.Effect<Page<Item>, E>,
) {
  const items: Array<Item> = []
  for (let pages = 1, cursor: string | undefined; ; pages++) {
    const page: Page<Item> = yield* fetch(cursor, Math.min(limit, 100))
    items.push(...page.items)
    if (!page.next || page.next === cursor || items.length >= limit || pages === maxPages) {
      return { items: items.slice(0, limit), more: Boolean(page.next || page.isCut) || items.length > limit }
    }
    cursor = page.next
  }
})
