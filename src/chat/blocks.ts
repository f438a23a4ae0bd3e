/** Pieces that render alone as they would together, so that a growing reply redraws only its last. */
export const blocksOf = (markdown: string): ReadonlyArray<string> => {
  // A link may be defined far from where it is used.
  if (/^ {0,3}\[[^\]\n]+\]: /m.test(markdown)) return [markdown]
  const blocks: Array<string> = []
  let start = 0
  let fence: string | undefined
  for (const { index, 1: marks, 2: info } of markdown.matchAll(/^[ \t]*(`{3,}|~{3,})([^`\n]*)$|\n\n(?=[\p{L}#`])/gmu)) {
    if (marks && !fence) fence = marks
    else if (marks && fence && marks.startsWith(fence) && !info?.trim()) fence = undefined
    else if (!marks && !fence) {
      blocks.push(markdown.slice(start, index))
      start = index + 2
    }
  }
  return [...blocks, markdown.slice(start)]
}
