import type { ReadRequest, TextPage } from "../../services/Files.ts"
import { sliceWhole } from "../../services/text.ts"
import { bufferOf, type TextFormat } from "./format.ts"
import { type Redact, secretChars } from "./text.ts"

const defaultLines = 2000
const maxBytesPerChar = 3
const lineFeed = 0x0a

/** Takes a file chunk by chunk, counts its lines, and keeps only the bytes that one page can show. */
export const makePager = (request: ReadRequest, format: TextFormat, redact: Redact) => {
  const { offset = 1, limit = defaultLines, column = 1, maxChars } = request
  const wide = format.encoding === "utf-8" ? undefined : new TextDecoder(format.encoding)
  const kept: Array<Uint8Array> = []
  let markBytes = wide ? 0 : format.markBytes
  let room = (column + maxChars + secretChars) * maxBytesPerChar
  let lineEnds = 0
  let endsOpen = false

  /** Says whether the page could use more. */
  const feed = (raw: Uint8Array): boolean => {
    const chunk = wide ? Buffer.from(wide.decode(raw, { stream: true })) : bufferOf(raw).subarray(markBytes)
    markBytes = 0
    let from = lineEnds + 1 >= offset ? 0 : chunk.length
    let to = lineEnds + 1 >= offset + limit ? 0 : chunk.length
    for (let at = chunk.indexOf(lineFeed); at >= 0; at = chunk.indexOf(lineFeed, at + 1)) {
      if (++lineEnds + 1 === offset) from = at + 1
      if (lineEnds + 1 === offset + limit) to = at + 1
    }
    if (chunk.length > 0) endsOpen = chunk.at(-1) !== lineFeed
    const wanted = chunk.subarray(from, Math.min(to, from + room))
    if (wanted.length > 0) kept.push(wanted)
    room -= wanted.length
    return room > 0 && lineEnds + Number(endsOpen) < offset + limit
  }

  const page = (isAtEnd: boolean): TextPage => {
    const bytes = Buffer.concat(kept)
    const candidates = bytes.toString().split(/\r?\n/)
    if (candidates.at(-1) === "") candidates.pop()
    const seenLines = lineEnds + Number(endsOpen)
    const lines: Array<string> = []
    let left = maxChars
    let next: TextPage["next"]
    for (const whole of candidates) {
      const number = offset + lines.length
      left -= String(number).length + 2
      if (lines.length === 0 && (column > 1 || whole.length > left)) {
        const masked = redact(whole)
        const end = column - 1 + Math.max(left, 2)
        lines.push(sliceWhole(masked, column - 1, end))
        if (end < masked.length) next = { offset, column: end + 1 }
        break
      }
      if ((left -= whole.length) < 0) break
      lines.push(whole)
    }
    const after = offset + lines.length
    next ??= after <= seenLines ? { offset: after } : undefined
    const lossy = lines.some((line) => line.includes("\uFFFD")) && !bytes.includes("\uFFFD")
    return { kind: "text", firstLine: offset, lines, totalLines: isAtEnd ? seenLines : undefined, next, lossy }
  }

  return { feed, page }
}
