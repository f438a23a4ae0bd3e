import type { Spent } from "../../services/Spent.ts"

const fieldsOf = (input: unknown) => (typeof input === "object" && input !== null ? Object.entries(input) : [])

/** What a call is about, in a few words: its short values, without their names. */
export const gistOf = (input: unknown): string => {
  const texts = fieldsOf(input).flatMap(([, value]) => (typeof value === "string" ? value : []))
  return texts
    .slice(0, texts.length > 2 ? 1 : 2)
    .filter((text, at) => at === 0 || (text.length <= 60 && !text.includes("\n")))
    .join("  ")
}

/** The whole input, a field to a line, for the person who must judge it. */
export const inputText = (input: unknown): string =>
  fieldsOf(input)
    .map(
      ([name, value]) =>
        `${name}: ${typeof value === "string" ? value.replaceAll("\n", "\n  ") : JSON.stringify(value)}`,
    )
    .join("\n")

export type LineKind = "added" | "removed" | "hunk" | "plain"

/** A result's lines. Signs count only after a hunk's header, so a list with dashes is no diff. */
export const linesOf = (text: string): ReadonlyArray<readonly [LineKind, string]> => {
  let isDiff = false
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => {
      const isHunk = /^@@ -\d/.test(line)
      isDiff ||= isHunk
      if (isHunk || !isDiff) return [isHunk ? "hunk" : "plain", line]
      return [line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "plain", line]
    })
}

export const countText = (count: number): string =>
  count < 1000 ? String(count) : count < 999_950 ? `${+(count / 1000).toFixed(1)}k` : `${+(count / 1e6).toFixed(1)}M`

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`

/** An unknown price is never shown as free. */
export const costText = ({ pricedUsd, unpricedTokens }: Pick<Spent, "pricedUsd" | "unpricedTokens">): string =>
  unpricedTokens === 0 ? dollars(pricedUsd) : pricedUsd === 0 ? "cost unknown" : `at least ${dollars(pricedUsd)}`
