import { marked } from "marked"
import { expect, it } from "vitest"
import { blocksOf } from "../../src/chat/blocks.ts"
import { Transcript } from "../../src/chat/transcript.ts"
import { costText, linesOf } from "../../src/chat/wording.ts"

it.each([
  "One\n\nTwo\n\n# Three",
  "```js\na\n\nb\n```\n\nAfter",
  "````\n```\n\ninner\n```\n````\n\nAfter",
  "1. one\n\n   more\n\n2. two\n\nAfter",
  "- item\n  ```\n  a\n\n  b\n  ```\n\nAfter",
  "~~~\nnever closed\n\nstill code",
  "See [the site][1].\n\nMore.\n\n[1]: https://example.com",
])("%j renders in blocks as it does whole", (text) => {
  const html = (markdown: string) => marked.parse(markdown, { async: false })
  expect(blocksOf(text).map(html).join("")).toBe(html(text))
})

it("drops what a failed attempt streamed", () => {
  const transcript = new Transcript()
  transcript.apply({ type: "text", text: "Half a" })
  transcript.apply({ type: "retry", text: "Trying again." })
  transcript.apply({ type: "text", text: "Whole" })
  transcript.apply({ type: "text", text: " answer." })
  expect(transcript.entries).toMatchObject([{ text: "Trying again." }, { kind: "reply", text: "Whole answer." }])
})

it("colours signs only in a diff, and never shows an unknown price as free", () => {
  expect(linesOf("- a list\n@@ -1,1 +1,1 @@\r\n-a\n+b\n").map(([kind]) => kind)).toEqual([
    "plain",
    "hunk",
    "removed",
    "added",
  ])
  expect(costText({ pricedUsd: 0, unpricedTokens: 5 })).toBe("cost unknown")
})
