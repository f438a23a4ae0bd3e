import { isUtf8 } from "node:buffer"

export interface TextFormat {
  readonly kind: "text"
  readonly encoding: "utf-8" | "utf-16le" | "utf-16be"
  readonly markBytes: number
}

export type Format = TextFormat | { readonly kind: "image" | "binary"; readonly mediaType: string }

export const plainText: TextFormat = { kind: "text", encoding: "utf-8", markBytes: 0 }

/** Matched against the first bytes, in hexadecimal. */
const signatures: ReadonlyArray<readonly [RegExp, Format]> = [
  [/^(fffe0000|0000feff)/, { kind: "binary", mediaType: "text/plain; charset=utf-32" }],
  [/^efbbbf/, { kind: "text", encoding: "utf-8", markBytes: 3 }],
  [/^fffe/, { kind: "text", encoding: "utf-16le", markBytes: 2 }],
  [/^feff/, { kind: "text", encoding: "utf-16be", markBytes: 2 }],
  [/^89504e470d0a1a0a/, { kind: "image", mediaType: "image/png" }],
  [/^ffd8ff/, { kind: "image", mediaType: "image/jpeg" }],
  [/^474946383[79]61/, { kind: "image", mediaType: "image/gif" }],
  [/^52494646.{8}57454250/, { kind: "image", mediaType: "image/webp" }],
  [/^255044462d/, { kind: "binary", mediaType: "application/pdf" }],
  [/^504b0304/, { kind: "binary", mediaType: "application/zip" }],
  [/^1f8b/, { kind: "binary", mediaType: "application/gzip" }],
]

export const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

/** Like git, it takes a zero byte near the start to mean binary. */
export const formatOf = (start: Uint8Array): Format => {
  const hex = bufferOf(start).toString("hex", 0, 12)
  const signed = signatures.find(([signature]) => signature.test(hex))?.[1]
  if (signed) return signed
  return start.subarray(0, 8000).includes(0) ? { kind: "binary", mediaType: "application/octet-stream" } : plainText
}

/** The text as a reader sees it. */
export const decode = (bytes: Uint8Array, { encoding }: TextFormat): string => new TextDecoder(encoding).decode(bytes)

export interface Editable {
  readonly text: string
  /** The encoding is not known, so each byte stands as one character and only ASCII can be matched or added. */
  readonly asciiOnly: boolean
  readonly encode: (text: string) => Uint8Array
}

/** Text that encodes back to the very bytes that it came from. */
export const editable = (bytes: Uint8Array, { encoding, markBytes }: TextFormat): Editable => {
  const body = bufferOf(bytes).subarray(markBytes)
  const isSound = encoding === "utf-8" ? isUtf8(body) : body.length % 2 === 0
  const codec = !isSound ? "latin1" : encoding === "utf-8" ? "utf8" : "utf16le"
  const ordered = (units: Buffer) => (isSound && encoding === "utf-16be" ? Buffer.from(units).swap16() : units)
  return {
    text: ordered(body).toString(codec),
    asciiOnly: !isSound,
    encode: (text) => Buffer.concat([bytes.subarray(0, markBytes), ordered(Buffer.from(text, codec))]),
  }
}
