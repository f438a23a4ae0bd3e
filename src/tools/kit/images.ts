import * as Effect from "effect/Effect"
import * as Encoding from "effect/Encoding"
import { imageMeta } from "image-meta"
import { fitsModels, imageTypes } from "../../../services/images.ts"
import type { Image } from "../../../services/Message.ts"
import { ToolError } from "../../tool/Tool.ts"

/** What an image is, and the image itself if a model can see it. */
export const inspectImage = (bytes: Uint8Array, name: string) =>
  Effect.try({
    try: () => {
      const { type: format = "image", width = 0, height = 0, orientation = 1 } = imageMeta(bytes)
      const mediaType = imageTypes.get(format)
      const content: ReadonlyArray<Image> | undefined =
        mediaType && fitsModels(bytes, width, height) ? [{ mediaType, data: Encoding.encodeBase64(bytes) }] : undefined
      // A camera held upright stores the picture on its side.
      const size = orientation > 4 ? { width: height, height: width } : { width, height }
      const summary = `${format}, ${size.width}x${size.height}, ${bytes.length} bytes`
      return { data: { format, ...size, bytes: bytes.length }, content, summary }
    },
    catch: () => new ToolError({ message: `${name} is not an image in a known format, or is damaged.` }),
  })
