/** 5 MB once in base64, which is the least that a provider of images takes. */
export const maxImageBytes = 3_750_000
const maxImageSide = 8000

/** By the name of their format, the kinds of image that every provider takes. */
export const imageTypes: ReadonlyMap<string | undefined, string> = new Map(
  Object.entries({ png: "image/png", jpg: "image/jpeg", gif: "image/gif", webp: "image/webp" }),
)

/** A provider refuses the whole request over an image that is too large. */
export const fitsModels = (bytes: Uint8Array, width = 0, height = 0): boolean =>
  bytes.length <= maxImageBytes && Math.max(width, height) <= maxImageSide
