/** Moves an offset back when it would part the halves of a character. */
export const atCharacter = (text: string, offset: number): number =>
  (text.charCodeAt(offset) & 0xfc00) === 0xdc00 ? offset - 1 : offset

/** A slice that never parts the halves of a character. */
export const sliceWhole = (text: string, from: number, to: number): string =>
  text.slice(atCharacter(text, from), atCharacter(text, to))

/** At most so many characters from the start. */
export const firstChars = (text: string, chars: number): string => sliceWhole(text, 0, chars)

/** At most so many characters from the end. */
export const lastChars = (text: string, chars: number): string => text.slice(-chars).replace(/^[\udc00-\udfff]/, "")

/** A short text whole, or its start and an ellipsis. */
export const shortened = (text: string, chars: number): string =>
  text.length > chars ? `${firstChars(text, chars)}…` : text
