import { Parser } from "htmlparser2"

/** The parser's work for each tag grows with the depth, so past this it starts afresh, and the text goes on. */
const maxDepth = 200
const maxIndent = 6
/** Resolved links can make a page's text longer than its source. */
const maxLinkChars = 4_000_000

const unseen = /^(script|style|template|svg|canvas|iframe|select|datalist|noscript)$/
const paragraphs = /^(p|h[1-6]|pre|table|blockquote|dl|hr|section|article|main|header|footer|nav|aside|figure)$/
const lines = /^(div|br|li|ul|ol|tr|dt|dd|form|fieldset|details|summary|caption|figcaption|address|center)$/

type Attributes = Readonly<Record<string, string>>

/** Until-found content is only folded away, and a streamed page arrives in hidden parts that a script moves. */
const isHidden = ({ hidden, style = "", id = "" }: Attributes) =>
  (hidden !== undefined && hidden !== "until-found" && !id.startsWith("S:")) || /display\s*:\s*none/i.test(style)

/** Joins words, with the widest of the gaps that were asked for between them. */
const makeWriter = () => {
  const parts: Array<string> = []
  let gap = ""
  let marks = ""
  return {
    parts,
    space: () => void (gap ||= " "),
    breakBy: (newlines: "\n" | "\n\n") => void (gap = gap === "\n\n" ? gap : newlines),
    /** Goes before the next text, and is dropped if the element has none. Gives what ends the element. */
    mark: (opening: string, closing = "") => {
      const [before, written] = [marks, parts.length]
      marks += opening
      return () => {
        if (parts.length === written) marks = before
        else parts.push(closing)
      }
    },
    isAtMark: () => marks !== "",
    write: (text: string) => {
      parts.push(parts.length === 0 ? marks : gap + marks, text)
      gap = marks = ""
    },
  }
}

/** What a reader sees of a page, as Markdown with absolute links, in one pass and with no tree. */
export const readable = (html: string, url: string): { readonly title: string | undefined; readonly text: string } => {
  const out = makeWriter()
  const lists: Array<{ next: number | undefined }> = []
  const within = { unseen: 0, pre: 0, cell: 0, title: 0 }
  let endings: Array<(() => void) | undefined> = []
  let [base, title, cells, linkChars] = [url, "", 0, 0]

  const inside = (state: keyof typeof within, then?: () => void) => {
    within[state]++
    return () => {
      within[state]--
      then?.()
    }
  }
  const absolute = (href = "#") => {
    const target = href.startsWith("#") || linkChars > maxLinkChars ? null : URL.parse(href, base)
    linkChars += target?.href.length ?? 0
    return target && /^(https?|mailto|tel):/.test(target.protocol)
      ? target.href.replaceAll("(", "%28").replaceAll(")", "%29")
      : undefined
  }
  const separate = (name: string) => {
    if (!paragraphs.test(name) && !lines.test(name)) return
    if (within.pre > 0 && name === "br") out.write("\n")
    else if (within.cell > 0 && within.pre === 0 && /^(p|div|br)$/.test(name)) out.space()
    else out.breakBy(paragraphs.test(name) && lists.length === 0 ? "\n\n" : "\n")
  }

  const enter = (name: string, attributes: Attributes): (() => void) | undefined => {
    if (within.unseen > 0) return undefined
    if (unseen.test(name) || (name !== "body" && name !== "html" && isHidden(attributes))) return inside("unseen")
    separate(name)
    if (name === "pre" && within.pre === 0) return inside("pre", out.mark("```\n", "\n```"))
    if (within.pre > 0) return undefined
    if (/^h[1-6]$/.test(name)) return out.mark(`${"#".repeat(Number(name[1]))} `)
    switch (name) {
      case "title":
        return inside(title === "" ? "title" : "unseen")
      case "base":
        return void (base = absolute(attributes["href"])?.slice(0, 2000) ?? base)
      case "a": {
        const target = absolute(attributes["href"])
        return target === undefined ? undefined : out.mark("[", `](${target})`)
      }
      case "img":
        if (attributes["alt"]?.trim()) text(` (image: ${attributes["alt"]}) `)
        return undefined
      case "code":
        return out.mark("`", "`")
      case "del":
      case "s":
        return out.mark("~~", "~~")
      case "sup":
        return out.mark("^")
      case "blockquote":
        return out.mark("> ")
      case "button":
      case "label":
        out.space()
        return out.space
      case "ul":
      case "ol":
        lists.push({ next: name === "ol" ? Number.parseInt(attributes["start"] ?? "") || 1 : undefined })
        return () => void lists.pop()
      case "li": {
        const list = lists.at(-1)
        const indent = "  ".repeat(Math.min(maxIndent, Math.max(0, lists.length - 1)))
        return out.isAtMark() ? undefined : out.mark(indent + (list?.next === undefined ? "- " : `${list.next++}. `))
      }
      case "tr":
        return void (cells = 0)
      case "td":
      case "th":
        if (cells++ > 0) text(" | ")
        return inside("cell")
      default:
        return undefined
    }
  }

  const text = (raw: string) => {
    if (within.unseen > 0) return
    if (within.title > 0) return void (title += raw)
    if (within.pre > 0) return out.write(raw)
    const words = raw.trim()
    if (/^\s/.test(raw)) out.space()
    if (words !== "") out.write(words.replaceAll(/\s+/g, " "))
    if (/\s/.test(raw.at(-1) ?? "")) out.space()
  }

  for (let rest = html; rest !== "";) {
    const source = rest
    rest = ""
    const parser: Parser = new Parser({
      ontext: text,
      onopentag: (name, attributes) => {
        if (endings.length < maxDepth) return void endings.push(enter(name, attributes))
        rest = source.slice(Math.max(1, parser.startIndex))
        parser.pause()
      },
      onclosetag: (name) => {
        if (rest !== "") return
        endings.pop()?.()
        if (within.unseen === 0 && name !== "br") separate(name)
      },
    })
    parser.end(source)
    for (const end of endings.toReversed()) end?.()
    endings = []
  }
  return { title: title.trim().replaceAll(/\s+/g, " ").slice(0, 500) || undefined, text: out.parts.join("") }
}
