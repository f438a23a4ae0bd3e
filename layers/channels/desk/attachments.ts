import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { imageMeta } from "image-meta"
import { mkdir, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { maxAttachmentBytes } from "../../../services/ChannelSource.ts"
import { newId } from "../../../services/Id.ts"
import { fitsModels, imageTypes } from "../../../services/images.ts"
import type { Image } from "../../../services/Message.ts"
import type { Principal } from "../../../services/Principal.ts"
import type { Attachment, Heard } from "../Adapter.ts"
import type { Clients } from "../clients.ts"

const maxAttachments = 10

class LeftOut extends Data.TaggedError("LeftOut")<{ readonly message: string }> {}

/** By content, since the name and the stated type are the sender's. */
const imageIn = (bytes: Uint8Array) => {
  const { type, width, height } = Either.getOrUndefined(Either.try(() => imageMeta(bytes))) ?? {}
  const mediaType = imageTypes.get(type)
  return mediaType === undefined ? undefined : { mediaType, isShown: fitsModels(bytes, width, height) }
}

const safeName = (name: string) =>
  name
    .replaceAll(/[^\p{L}\p{N}._-]+/gu, "_")
    .replace(/^\.+/, "_")
    .slice(-60) || "file"

/** Saves a message's files in the workspace. The model is told of each, and why any was left out. */
export const takeAttachments = Effect.fnUntraced(function* (
  clients: Clients,
  heard: Heard,
  { audience, workspace = "" }: Principal,
) {
  const images: Array<Image> = []
  const onlyImages = () => new LeftOut({ message: "only images are taken from the Public audience" })

  const take = Effect.fnUntraced(function* (attachment: Attachment, index: number) {
    if (index >= maxAttachments) return yield* new LeftOut({ message: `a message may have ${maxAttachments} files` })
    if (attachment.size > maxAttachmentBytes) return yield* new LeftOut({ message: "it is over 25 MiB" })
    if (audience === "public" && !attachment.mediaType.startsWith("image/")) return yield* onlyImages()
    const bytes = yield* clients.call(heard.place.channel, (adapter) => adapter.download(attachment))
    const image = imageIn(bytes)
    if (audience === "public" && !image) return yield* onlyImages()
    const folder = join("attachments", newId("file"))
    const path = join(folder, safeName(attachment.name))
    yield* Effect.tryPromise({
      try: () =>
        mkdir(join(workspace, folder), { recursive: true }).then(() =>
          writeFile(join(workspace, path), bytes, { flag: "wx" }),
        ),
      catch: () => new LeftOut({ message: "it could not be saved" }),
    })
    if (image?.isShown) {
      images.push({ mediaType: image.mediaType, data: Buffer.from(bytes).toString("base64") })
    }
    return `[Attached, and saved as ${path} (${bytes.length} bytes).]`
  })

  const notes = yield* Effect.forEach(heard.attachments, (attachment, index) =>
    Effect.catchAll(take(attachment, index), ({ message }) =>
      Effect.succeed(`[${safeName(attachment.name)} was attached, but left out: ${message}.]`),
    ),
  )
  return { notes, images }
})
