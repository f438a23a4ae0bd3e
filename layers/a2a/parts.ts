import type { Part } from "@a2a-js/sdk"

const textOf = ({ content, filename }: Part) => {
  if (content?.$case === "data") return JSON.stringify(content.value)
  if (content?.$case === "raw") return `[file ${filename}, ${content.value.length} bytes, not shown]`
  return content?.value ?? ""
}

export const textOfParts = (parts: ReadonlyArray<Part> = []): string => parts.map(textOf).join("\n")
