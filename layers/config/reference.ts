import { formatKey, type Key } from "./keys.ts"
import { alternativesOf, entryOf, inWords, keysBelow, type Shape, shapeAt } from "./shape.ts"

export interface KeyReference {
  /** `NAME` stands for a name of the user's, and `[]` for each table of a list. */
  readonly key: string
  readonly type: string
  readonly default?: unknown
  readonly description: string
}

/** Schema describes a bare type itself, in words that are no sentence. */
const sentence = (description = "") => (/[.?]$/.test(description) ? description : "")

const rowsBelow = (key: Key, shape: Shape): ReadonlyArray<KeyReference> =>
  alternativesOf(shape).flatMap((each) => {
    const entry = entryOf(each)
    const own = Object.entries(each.properties ?? {}).flatMap(([name, inner]) => [
      {
        key: formatKey([...key, name]).replaceAll('."[]"', "[]"),
        type: inWords(inner),
        default: inner.default,
        description: sentence(inner.description),
      },
      ...rowsBelow([...key, name], inner),
    ])
    return [...own, ...(entry ? rowsBelow([...key, each.items ? "[]" : "NAME"], entry) : [])]
  })

/** Every key of every section. */
export const reference = (): ReadonlyArray<KeyReference> =>
  keysBelow([]).flatMap((name) => rowsBelow([name], shapeAt([name]) ?? {}))
