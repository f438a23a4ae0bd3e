import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { currentCaller } from "../../services/Caller.ts"
import type { Edit, Files } from "../../services/Files.ts"
import { mask } from "../../services/Redactor.ts"
import { type FileError, maxFileBytes, type Workspace } from "../../services/Workspace.ts"
import { applyEdit } from "./applyEdit.ts"
import { diffOf } from "./diff.ts"
import { changed, invalid, missing, tooLarge } from "./failures.ts"
import { decode, editable, formatOf, plainText } from "./format.ts"
import { namer } from "./names.ts"
import { knowledgeOf, noteSeen } from "./seen.ts"
import { countOf, type Redact } from "./text.ts"

const halfCharacter = /\p{Cs}/u
const notAscii = /\P{ASCII}/u
const malformed = "The text holds half of a surrogate pair, which cannot be saved."

/** The bytes of text that takes the place of `current`, in that file's encoding and with its line ends. */
const inPlaceOf = (
  path: string,
  current: Uint8Array | undefined,
  text: string,
): Either.Either<Uint8Array, FileError> => {
  if (halfCharacter.test(text)) return Either.left(invalid(malformed))
  const format = current && formatOf(current)
  if (!current || format?.kind !== "text") return Either.right(Buffer.from(text))
  const old = editable(current, format)
  if (old.asciiOnly && text.includes("\uFFFD")) {
    return Either.left(
      invalid(`${path} is not UTF-8, and this would save \uFFFD over its characters. Edit it instead.`),
    )
  }
  const usesCrlf = countOf(old.text, "\r\n") * 2 > countOf(old.text, "\n") && !text.includes("\r")
  const ended = usesCrlf ? text.replaceAll("\n", "\r\n") : text
  if (old.asciiOnly) return Either.right(Buffer.from(ended))
  return Either.right(old.encode(format.markBytes > 0 ? ended.replace(/^\uFEFF/, "") : ended))
}

const textOf = (bytes: Uint8Array) => {
  const format = formatOf(bytes)
  return decode(bytes, format.kind === "text" ? format : plainText)
}

/** Whether the new content gains a mask where the old holds something that a reader saw masked. */
const masksSecrets = (current: Uint8Array, next: Uint8Array, redact: Redact) => {
  const masks = countOf(textOf(next), mask)
  const old = masks === 0 ? "" : textOf(current)
  return masks > countOf(old, mask) && redact(old) !== old
}

const unfit = (edit: Edit, asciiOnly: boolean) => {
  const texts = "oldText" in edit ? [edit.oldText, edit.newText] : [edit.newText]
  if (texts.some((text) => halfCharacter.test(text))) return malformed
  return asciiOnly && texts.some((text) => notAscii.test(text))
    ? "The file is not UTF-8 and names no encoding, so only ASCII can be matched or added. Convert it first."
    : undefined
}

const edited = (path: string, current: Uint8Array | undefined, edits: ReadonlyArray<Edit>, redact: Redact) =>
  Either.gen(function* () {
    if (current === undefined) return yield* Either.left(missing(path))
    const format = formatOf(current)
    if (format.kind !== "text") return yield* Either.left(invalid(`${path} is ${format.mediaType}, not editable text.`))
    const old = editable(current, format)
    let { text } = old
    let replacements = 0
    for (const [index, edit] of edits.entries()) {
      const problem = unfit(edit, old.asciiOnly)
      const which = edits.length > 1 ? ` Edit ${index + 1} of ${edits.length} failed.` : ""
      const applied = yield* Either.mapLeft(problem ? Either.left(problem) : applyEdit(text, edit, redact), (why) =>
        invalid(`${path} was not changed.${which} ${why}`),
      )
      text = applied.text
      replacements += applied.replacements
    }
    const bytes = old.encode(text)
    const [before, after] = old.asciiOnly ? [decode(current, format), decode(bytes, format)] : [old.text, text]
    return { bytes, current, replacements, before, after }
  })

export const makeWriting = (workspace: Workspace["Type"], redact: Redact): Pick<Files["Type"], "write" | "edit"> => ({
  write: Effect.fnUntraced(function* (path, content) {
    const { notes } = yield* currentCaller
    const real = yield* workspace.resolve(path, "write")
    if (/[/\\]$/.test(path)) return yield* invalid(`${path} names a folder. Give the name of a file in it.`)
    const { bytes, created } = yield* workspace.update(
      path,
      Effect.fnUntraced(function* (current) {
        const knowledge =
          notes && current?.length ? yield* knowledgeOf(notes, real, current, workspace.stat(path)) : "current"
        if (knowledge === "unread") return yield* invalid(`${path} exists and has not been read. Read it first.`)
        if (knowledge === "stale") return yield* changed(path)
        const next = typeof content === "string" ? yield* inPlaceOf(path, current, content) : content
        if (next.length > maxFileBytes) return yield* tooLarge(path, maxFileBytes)
        if (current && masksSecrets(current, next, redact)) {
          return yield* invalid(`This would save ${mask} over real values in ${path}. Edit only the lines that change.`)
        }
        return { bytes: next, created: current === undefined }
      }),
    )
    noteSeen(notes, real, bytes)
    return { path: (yield* namer(workspace))(real), size: bytes.length, created }
  }),

  edit: Effect.fnUntraced(function* (path, edits) {
    const { notes } = yield* currentCaller
    const real = yield* workspace.resolve(path, "write")
    const done = yield* workspace.update(
      path,
      Effect.fnUntraced(function* (current) {
        const next = yield* edited(path, current, edits, redact)
        return { ...next, knowledge: notes && (yield* knowledgeOf(notes, real, next.current, workspace.stat(path))) }
      }),
    )
    // An edit shows little of a file, so it keeps knowledge current but never stands in for a read.
    if (done.knowledge === "current") noteSeen(notes, real, done.bytes)
    const name = (yield* namer(workspace))(real)
    return { path: name, replacements: done.replacements, ...diffOf(name, done.before, done.after, redact) }
  }),
})
