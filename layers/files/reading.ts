import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { currentCaller } from "../../services/Caller.ts"
import type { Files, Reading, ReadRequest } from "../../services/Files.ts"
import { maxImageBytes } from "../../services/images.ts"
import { maxFileBytes, type Workspace } from "../../services/Workspace.ts"
import { invalid } from "./failures.ts"
import { bufferOf, decode, type Format, formatOf, plainText } from "./format.ts"
import { namer } from "./names.ts"
import { makePager } from "./pager.ts"
import { noteSeen } from "./seen.ts"
import type { Redact } from "./text.ts"

const maxBase64Bytes = 10 * 1024 * 1024
/** Up to here a file is read whole, which costs little and tells how many lines it has. */
const countedBytes = 256 * 1024

export const makeReading = (
  workspace: Workspace["Type"],
  redact: Redact,
): Pick<Files["Type"], "read" | "readBase64"> => {
  const read = Effect.fnUntraced(function* (request: ReadRequest) {
    const { path: real, size, version } = yield* workspace.stat(request.path)
    const { notes } = yield* currentCaller
    const file = { path: (yield* namer(workspace))(real), size }
    const scan: { format?: Format; pager?: ReturnType<typeof makePager>; stopped?: boolean } = {}
    const feed = (chunk: Uint8Array) => {
      const format = (scan.format ??= formatOf(chunk))
      scan.stopped = format.kind !== "text" || !(scan.pager ??= makePager(request, format, redact)).feed(chunk)
      return !scan.stopped
    }

    // Without a version, only all the bytes can show a later write whether the file has changed.
    const needsBytes = notes !== undefined && version === undefined && size <= maxFileBytes
    const whole = size <= countedBytes || needsBytes ? yield* workspace.read(request.path) : undefined
    if (whole) feed(whole)
    // `runForEachWhile` would hold every chunk until the end.
    else yield* Stream.runDrain(Stream.takeWhile(yield* workspace.stream(request.path), feed))

    const { format = plainText, pager = makePager(request, plainText, redact) } = scan
    const page = pager.page(whole !== undefined || !scan.stopped)
    if (format.kind === "text" && page.lines.length === 0 && page.firstLine > 1) {
      return yield* invalid(`Line ${page.firstLine} is past the end of ${file.path}, which has ${page.totalLines}.`)
    }
    const seen = whole ?? version
    if (seen !== undefined) noteSeen(notes, real, seen)
    if (format.kind === "text") return { ...file, ...page } satisfies Reading
    const { mediaType } = format
    if (format.kind === "binary" || size > maxImageBytes) return { ...file, kind: "binary", mediaType } as const
    const data = bufferOf(whole ?? (yield* workspace.read(request.path))).toString("base64")
    return { ...file, kind: "image", image: { mediaType, data } } as const
  })

  const readBase64 = Effect.fnUntraced(function* (path: string) {
    const bytes = yield* workspace.read(path, { maxBytes: maxBase64Bytes })
    const format = formatOf(bytes)
    const text = decode(bytes, format.kind === "text" ? format : plainText)
    if (redact(text) !== text) return yield* invalid(`${path} holds a secret. Read it as text, where that is masked.`)
    noteSeen((yield* currentCaller).notes, yield* workspace.resolve(path, "read"), bytes)
    return bufferOf(bytes).toString("base64")
  })

  return { read, readBase64 }
}
