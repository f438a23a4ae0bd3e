import * as Either from "effect/Either"
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked"

type Wrap = (inner: string) => string

/** How a platform that does not read Markdown spells each thing. `code` and `block` are given escaped text. */
interface Dialect {
  readonly escape: Wrap
  readonly bold: Wrap
  readonly italic: Wrap
  readonly strike: Wrap
  readonly code: Wrap
  readonly block: Wrap
  readonly quote: Wrap
  readonly link: (url: string, label: string) => string
}

const escape = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
const around =
  (mark: string): Wrap =>
  (inner) =>
    `${mark}${inner}${mark}`
const tag =
  (name: string): Wrap =>
  (inner) =>
    `<${name}>${inner}</${name}>`

const plainTextOf = (tokens: ReadonlyArray<Token>): string => render(tokens, unadorned)

/** No chat platform but Mattermost draws tables, so the columns are lined up for a fixed-width block. */
const aligned = ({ header, rows }: Tokens.Table) => {
  const cells = [header, ...rows].map((row) => row.map(({ tokens }) => plainTextOf(tokens)))
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)))
  const line = (row: ReadonlyArray<string>) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")
  return cells.map((row) => line(row).trimEnd()).join("\n")
}

const gapAfter = ({ raw }: Token) => raw.slice(raw.trimEnd().length)

const isKnown = (token: Token): token is MarkedToken => typeof token.raw === "string"

/** `within` holds the kinds of token around it: Telegram refuses a quote in a quote, and Slack bold in bold. */
const render = (tokens: ReadonlyArray<Token>, dialect: Dialect, within: ReadonlyArray<Wrap> = []): string => {
  const inner = (children: ReadonlyArray<Token>, wrap?: Wrap) =>
    wrap === undefined || within.includes(wrap)
      ? render(children, dialect, within)
      : wrap(render(children, dialect, [...within, wrap]).trimEnd())
  const one = (token: MarkedToken): string => {
    const gap = gapAfter(token)
    switch (token.type) {
      case "heading":
        return inner(token.tokens, dialect.bold) + gap
      case "strong":
        return inner(token.tokens, dialect.bold)
      case "em":
        return inner(token.tokens, dialect.italic)
      case "del":
        return token.raw.startsWith("~~") ? inner(token.tokens, dialect.strike) : `~${inner(token.tokens)}~`
      case "blockquote":
        return inner(token.tokens, dialect.quote) + gap
      case "paragraph":
        return inner(token.tokens).trimEnd() + gap
      case "text":
        return token.tokens ? inner(token.tokens).trimEnd() + gap : dialect.escape(token.raw)
      case "escape":
        return dialect.escape(token.text)
      case "codespan":
        return dialect.code(dialect.escape(token.text))
      case "code":
        return dialect.block(dialect.escape(token.text)) + gap
      case "table":
        return dialect.block(dialect.escape(aligned(token))) + gap
      case "link":
      case "image": {
        const label = plainTextOf(token.tokens) || token.href
        // Slack reads other targets as mentions, and Telegram drops them.
        return /^(https?:\/\/|mailto:)[^\s|"]+$/i.test(token.href)
          ? dialect.link(dialect.escape(token.href), dialect.escape(label))
          : dialect.escape(unadorned.link(token.href, label))
      }
      case "list": {
        const marker = (index: number) => (token.ordered ? `${Number(token.start) + index}.` : "•")
        const indented = (item: Tokens.ListItem) =>
          item.tokens.map((each) =>
            each.type === "list" ? inner([each]).replaceAll(/^(?=•|\d+\. )/gm, "   ") : inner([each]),
          )
        return (
          token.items.map((item, index) => `${marker(index)} ${indented(item).join("").trimEnd()}`).join("\n") + gap
        )
      }
      default:
        return dialect.escape(token.raw)
    }
  }
  return tokens.filter(isKnown).map(one).join("")
}

const same: Wrap = (inner) => inner
const quoted: Wrap = (inner) => inner.replaceAll(/^/gm, "> ")

const unadorned: Dialect = {
  escape: same,
  bold: same,
  italic: same,
  strike: same,
  code: same,
  block: same,
  quote: quoted,
  link: (url, label) => (url === label || url === `mailto:${label}` ? label : `${label} (${url})`),
}

/** Markdown that nests thousands deep overflows the stack, and is then taken as plain text. */
const fromTokens = (markdown: string, write: (tokens: ReadonlyArray<Token>) => string) =>
  Either.getOrElse(
    Either.try(() => write(Lexer.lex(markdown))),
    () => write([{ type: "text", raw: markdown, text: markdown }]),
  )

const converter = (dialect: Dialect) => (markdown: string) =>
  fromTokens(markdown, (tokens) => render(tokens, dialect).trim())

/** Escaping is also what keeps `<!everyone>` from being a mention. */
export const toSlack = converter({
  escape,
  bold: around("*"),
  italic: around("_"),
  strike: around("~"),
  code: around("`"),
  block: (inner) => `\`\`\`\n${inner}\n\`\`\``,
  quote: quoted,
  link: (url, label) => `<${url}|${label}>`,
})

export const toTelegram = converter({
  escape,
  bold: tag("b"),
  italic: tag("i"),
  strike: tag("s"),
  code: tag("code"),
  block: tag("pre"),
  quote: tag("blockquote"),
  link: (url, label) => `<a href="${url}">${label}</a>`,
})

/** For a platform that reads Markdown: changes some of its blocks, and leaves the rest as written. */
const rewritten = (markdown: string, change: (token: MarkedToken) => string) =>
  fromTokens(markdown, (tokens) => tokens.filter(isKnown).map(change).join("").trimEnd())

export const toDiscord = (markdown: string): string =>
  rewritten(markdown, (token) =>
    token.type === "table" ? `\`\`\`\n${aligned(token)}\n\`\`\`${gapAfter(token)}` : token.raw,
  )

const atSign = String.raw`(@|&#0*64;|&#x0*40;|&commat;)`
const anyMention = new RegExp(`(?<![a-z\\d])${atSign}(?=\\S)`, "gi")
/** The server decodes entities before it looks for mentions, so a name with one in it may be any name. */
const massMention = new RegExp(`${atSign}(?=(all|channel|here)(?![a-z\\d])|[a-z]{0,6}&#)`, "gi")

/** Only what the server is sure to read as an address: in anything else it looks for mentions. */
const codeOrAddress = /((?<![`\\])`[^`\n]+`(?!`)|(?<![^\s(])https?:\/\/[a-z\d][a-z\d.:-]*\/[\w./@%?=&#~+-]*)/

/** Mattermost has no switch for mentions, and a group's looks like a person's, so each is broken by an invisible space. */
export const toMattermost = (markdown: string): string =>
  rewritten(markdown, ({ type, raw }) =>
    type === "code"
      ? raw
      : raw
          .split(codeOrAddress)
          .map((piece, index) => piece.replaceAll(index % 2 === 0 ? anyMention : massMention, "$1\u200b"))
          .join(""),
  )
