import type { CallToolResult, ContentBlock, ReadResourceResult } from "@modelcontextprotocol/client"
import type { Image } from "../../services/Message.ts"
import type { ToolResult } from "../../services/ToolSpec.ts"

const visible = /^image\/(png|jpeg|gif|webp)$/

const binary = (mediaType: string, data: string): string | Image =>
  visible.test(mediaType)
    ? { mediaType, data }
    : `[${mediaType}, ${Buffer.byteLength(data, "base64")} bytes, not shown]`

export const partOfResource = (resource: ReadResourceResult["contents"][number]): string | Image =>
  "text" in resource ? resource.text : binary(resource.mimeType ?? "binary data", resource.blob)

export const partOf = (block: ContentBlock): string | Image => {
  if (block.type === "text") return block.text
  if (block.type === "resource") return partOfResource(block.resource)
  if (block.type === "resource_link") return `[resource ${block.uri}] ${block.description ?? block.name}`
  return binary(block.mimeType, block.data)
}

export const resultOf = (parts: ReadonlyArray<string | Image>): ToolResult => {
  const images = parts.filter((part) => typeof part !== "string")
  const output = parts.filter((part) => typeof part === "string").join("\n")
  return { success: true, output, ...(images.length > 0 && { content: images }) }
}

export const resultOfCall = ({ content, structuredContent: data, isError }: CallToolResult): ToolResult => {
  const result = resultOf(content.map(partOf))
  const output = result.output || (JSON.stringify(data) ?? "")
  return isError ? { success: false, output: "", error: output || "The tool failed." } : { ...result, output, data }
}
