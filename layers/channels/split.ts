const fenceLine = /^\s*(`{3,}|~{3,})([^`]*)$/

/** Cuts at a space where there is one, and never inside a surrogate pair. */
function* cut(line: string, size: number): Generator<string> {
  let from = 0
  while (line.length - from > size) {
    const window = line.slice(from, from + size)
    const space = window.lastIndexOf(" ") + 1
    const length = space > size / 2 ? space : size - Number(/[\ud800-\udbff]$/.test(window))
    yield window.slice(0, length)
    from += length
  }
  yield line.slice(from)
}

/** Pieces of about `size`. A code block that is cut is closed, and opened again in the next piece. */
const pieces = (markdown: string, size: number): ReadonlyArray<string> => {
  const done: Array<string> = []
  let current = ""
  let fence: { readonly mark: string; readonly opening: string } | undefined
  for (const line of markdown.split(/(?<=\n)/)) {
    const [, mark = "", rest = ""] = (line.length < size / 4 && fenceLine.exec(line)) || []
    const closes = fence !== undefined && mark.startsWith(fence.mark) && rest.trim() === ""
    const room = size - (fence ? fence.opening.length + fence.mark.length + 1 : 0)
    for (const bit of cut(line, room)) {
      // An opening fence is not left behind by itself at the end of a piece.
      const needed = bit.length + (fence ? fence.mark.length + 1 : mark ? size / 4 : 0)
      if (!closes && current.length + needed > size) {
        done.push(fence ? `${current.replace(/\n$/, "")}\n${fence.mark}` : current)
        current = fence?.opening ?? ""
      }
      current += bit
    }
    if (closes) fence = undefined
    else if (!fence && mark) fence = { mark, opening: line }
  }
  return [...done, current]
}

const smallest = 40

/** The rendered messages that carry this text, in order. Rendering can lengthen a piece, which is then cut smaller. */
export const split = (
  markdown: string,
  platform: { readonly limit: number; readonly render: (markdown: string) => string },
  size = platform.limit,
): ReadonlyArray<string> =>
  pieces(markdown, size).flatMap((piece) => {
    const text = platform.render(piece)
    if (text.length <= platform.limit || size < smallest) return text.trim() === "" ? [] : [text]
    return split(piece, platform, Math.floor(size * 0.6))
  })
