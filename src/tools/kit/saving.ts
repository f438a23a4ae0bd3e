import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Workspace } from "../../../services/Workspace.ts"
import { inspectImage } from "./images.ts"

export const FileName = Schema.String.pipe(
  Schema.filter((name) => /^[^./\\\0][^/\\\0]{0,199}$/.test(name) || "Expected a file name without folders"),
)

class NameTaken extends Data.TaggedError("NameTaken") {}

/** Saves under the first of `name.ext`, `name-2.ext` and so on that is free, so that nothing is replaced. */
const saveAsNew = Effect.fnUntraced(function* (stem: string, extension: string, bytes: Uint8Array) {
  const workspace = yield* Workspace
  for (let copy = 1; ; copy++) {
    const path = `${stem}${copy > 1 ? `-${copy}` : ""}.${extension}`
    const written = workspace.update(path, (current) => (current ? new NameTaken() : Effect.succeed({ bytes })))
    if (yield* Effect.catchTag(written, "NameTaken", () => Effect.succeed(false))) return path
  }
})

/** The result of a tool that made an image. The extension follows the image's real format. */
export const saveImage = Effect.fnUntraced(function* (name: string, bytes: Uint8Array) {
  const { data, content, summary } = yield* inspectImage(bytes, "What came back")
  const path = yield* saveAsNew(name.replace(/\.(png|jpe?g|webp)$/i, ""), data.format, bytes)
  return { output: `Saved ${path} (${summary}).`, data: { path, ...data }, content }
})
