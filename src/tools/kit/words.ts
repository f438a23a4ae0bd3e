import { stemmer } from "stemmer"
import { stopWords } from "../../tool/vocabulary.ts"

const stemsOf = (text: string): ReadonlySet<string> =>
  new Set(
    (text.toLowerCase().match(/[\p{L}\d]+/gu) ?? []).flatMap((word) => (stopWords.has(word) ? [] : stemmer(word))),
  )

/** The items that share words with a query, best first. A word that few items have counts for more. */
export const ranker = <A>(items: ReadonlyArray<A>, textOf: (item: A) => string) => {
  const indexed = items.map((item) => ({ item, stems: stemsOf(textOf(item)) }))
  return (query: string): ReadonlyArray<A> => {
    const weights = [...stemsOf(query)].map((stem) => {
      const holders = indexed.filter(({ stems }) => stems.has(stem)).length
      return { stem, weight: Math.log(1 + items.length / holders) }
    })
    return indexed
      .map(({ item, stems }) => ({
        item,
        score: weights.reduce((sum, each) => sum + (stems.has(each.stem) ? each.weight : 0), 0),
      }))
      .filter(({ score }) => score > 0)
      .toSorted((a, b) => b.score - a.score)
      .map(({ item }) => item)
  }
}
