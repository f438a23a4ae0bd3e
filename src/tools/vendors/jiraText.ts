import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"

/** Plain text in the Atlassian Document Format, which Jira Cloud requires. */
export const documentOf = (text: string) => ({
  type: "doc",
  version: 1,
  content: text
    .split(/\r?\n/)
    .map((line) => ({ type: "paragraph", content: line ? [{ type: "text", text: line }] : [] })),
})

const endsLine = /^(paragraph|heading|codeBlock|hardBreak|rule)$/

const textOf = (node: unknown): string => {
  if (!Predicate.isRecord(node)) return ""
  const { type, text, content, attrs } = node
  const own = text ?? (Predicate.isRecord(attrs) ? (attrs["text"] ?? attrs["url"]) : undefined)
  const inner = Array.isArray(content) ? content.map(textOf).join("") : typeof own === "string" ? own : ""
  return (type === "listItem" ? "- " : "") + inner + (endsLine.test(String(type)) ? "\n" : "")
}

const noise = new Set(["self", "expand", "avatarUrls", "iconUrl"])

/** Jira's fields without their wrapping: a document as its text, and a user or a status as its name. */
export const plain = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.map(plain)
  if (!Predicate.isRecord(value)) return value
  if (value["type"] === "doc") return textOf(value).trim()
  const name = value["displayName"] ?? value["name"]
  const kept = Record.filter<string, unknown>(value, (item, key) => item !== null && !noise.has(key))
  return name ?? Record.map(kept, plain)
}
