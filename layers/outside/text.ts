import { decodeBuffer } from "encoding-sniffer"
import { isUtf8 } from "node:buffer"
import { readFileSync, statSync } from "node:fs"

/** A file that a person wrote: UTF-8, or UTF-16 with its mark. Throws with the reason. */
export const readText = (path: string, maxBytes: number): string => {
  const stats = statSync(path)
  if (!stats.isFile() || stats.size > maxBytes) throw new Error(`It must be a file of at most ${maxBytes / 1024} KiB.`)
  const bytes = readFileSync(path)
  const text = decodeBuffer(bytes, { userEncoding: "utf-8" })
  if (text.includes("\0") || (text.includes("\uFFFD") && !isUtf8(bytes)))
    throw new Error("It is not UTF-8 text. Save it as UTF-8.")
  return text.replaceAll(/\r\n?/g, "\n")
}
