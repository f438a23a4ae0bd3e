/** Text from a model or a tool must not move the cursor, recolour or reorder what a person reads. */
export const printable = (text: string): string =>
  text
    .replaceAll(/\r(?=\n)/g, "")
    .replaceAll(
      /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
    )
