/** An id that sorts by creation time. It names things and guards nothing: never use one as a secret. */
export const newId = (prefix: string): string =>
  `${prefix}_${Date.now().toString(36)}${Math.random().toString(36).slice(2, 11).padEnd(9, "0")}`
