import type { EditorTheme, MarkdownTheme } from "@mariozechner/pi-tui"
import { styled } from "../output.ts"

const paint = (style: Parameters<typeof styled>[0]) => (text: string) => styled(style, text)

// The terminal's own sixteen colours, which suit its background whether that is light or dark.
export const plain = (text: string): string => text
export const dim = paint("dim")
export const bold = paint("bold")
export const accent = paint("cyan")
export const good = paint("green")
export const bad = paint("red")
export const warning = paint("yellow")

export const editorTheme: EditorTheme = {
  borderColor: dim,
  selectList: { selectedPrefix: accent, selectedText: accent, description: dim, scrollInfo: dim, noMatch: dim },
}

export const markdownTheme: MarkdownTheme = {
  heading: accent,
  link: paint("underline"),
  linkUrl: dim,
  code: (text) => (accent(text) === text ? `\`${text}\`` : accent(text)),
  codeBlock: plain,
  codeBlockBorder: dim,
  quote: dim,
  quoteBorder: dim,
  hr: dim,
  listBullet: accent,
  bold,
  italic: paint("italic"),
  strikethrough: paint("strikethrough"),
  underline: plain,
}
