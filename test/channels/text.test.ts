import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { withoutToolMarkup } from "../../layers/channels/desk/toolMarkup.ts"
import { toDiscord, toMattermost, toSlack, toTelegram } from "../../layers/channels/markdown.ts"
import { vouchedSender } from "../../layers/channels/platforms/sender.ts"
import { split } from "../../layers/channels/split.ts"

const reply = `# Plan

**bold**, *slanted*, ~~gone~~, \`a<b\` and [the docs](https://example.com/?a=1&b=2).

| Name | Cost |
| --- | --- |
| **tea** | 3 |

1. one
   - inner
2. two

> quoted`

describe("Markdown", () => {
  it("is converted for Slack", () => {
    expect(toSlack(reply)).toBe(
      "*Plan*\n\n*bold*, _slanted_, ~gone~, `a&lt;b` and <https://example.com/?a=1&amp;b=2|the docs>.\n\n" +
        "```\nName | Cost\ntea  | 3\n```\n\n1. one\n   • inner\n2. two\n\n> quoted",
    )
  })

  it("is converted for Telegram", () => {
    expect(toTelegram(reply)).toBe(
      '<b>Plan</b>\n\n<b>bold</b>, <i>slanted</i>, <s>gone</s>, <code>a&lt;b</code> and <a href="https://example.com/?a=1&amp;b=2">the docs</a>.\n\n' +
        "<pre>Name | Cost\ntea  | 3</pre>\n\n1. one\n   • inner\n2. two\n\n<blockquote>quoted</blockquote>",
    )
  })

  it("changes only tables for Discord, and only mentions for Mattermost", () => {
    expect(toDiscord(reply)).toBe(reply.replace(/\| Name[^]*3 \|/, "```\nName | Cost\ntea  | 3\n```"))
    expect(toMattermost(reply)).toBe(reply)
    const kept = "a@b.org `@types/node` https://x.org/@me\n\n```\n@channel\n```"
    expect(toMattermost(`@all _@here_ &#64;channel @devs ${kept}`)).toBe(
      `@\u200ball _@\u200bhere_ &#64;\u200bchannel @\u200bdevs ${kept}`,
    )
  })

  it.each([toSlack, toTelegram, toDiscord])("makes no control code, markup or mention of an entity (%#)", (render) => {
    const bait = "&#27;[2J &#x202e; &#60;!here&#62; &#60;b&#62; &#64;everyone &#96;&#96;&#96;"
    const places = [bait, `**${bait}**`, `[${bait}](https://a.test/&#62;&#27;)`, `![${bait}](x)`, `| ${bait} |\n|-|`]
    for (const markdown of places) {
      expect(render(markdown)).toContain("#27;")
      expect(render(markdown)).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]|<!|<b> |@| ```/u)
    }
  })

  it("breaks a Mattermost mention that is spelt with entities in what only looks like a link", () => {
    expect(toMattermost("http://,@&#97;ll http://,&#64;h&#101;re")).toBe(
      "http://,@\u200b&#97;ll http://,&#64;\u200bh&#101;re",
    )
  })

  it.each(["http://,@devs", "[a](https://x.org/)@devs", "https://x.org/<@devs", "`@&#97;ll`"])(
    "breaks the Mattermost mention in %s",
    (text) => expect(toMattermost(text)).toBe(text.replace("@", "@\u200b")),
  )

  it.each([toSlack, toTelegram, toDiscord, toMattermost])("may nest to any depth (%#)", (render) => {
    expect(render(`${">".repeat(15_000)} deep`)).toMatch(/deep$/)
  })

  const bits = [
    "\n",
    "\n\n",
    " ",
    "```\n",
    "~~~~\n",
    "**",
    "_",
    "`",
    "- ",
    "1. ",
    "> ",
    "# ",
    "|",
    "\n|-|-|\n",
    "<",
    "&",
    "😀",
    "[",
    "](!here)",
    "- [x] ",
    "<b>",
  ]
  const texts = FastCheck.array(FastCheck.oneof(FastCheck.constantFrom(...bits), FastCheck.constant("Ж")), {
    maxLength: 600,
    size: "max",
  })

  it.each([toSlack, toTelegram, toDiscord, toMattermost])(
    "is split into parts that fit, with no word lost (%#)",
    (render) => {
      const property = FastCheck.property(texts, (pieces) => {
        const text = pieces.join("")
        const parts = split(text, { limit: 200, render })
        for (const part of parts)
          expect(part.length <= 200 && !/\p{Surrogate}/u.test(part) && part.trim() !== "").toBe(true)
        expect(parts.join("").split("Ж").length).toBeGreaterThanOrEqual(text.split("Ж").length)
        if (render === toSlack) expect(parts.join("")).not.toContain("<!")
      })
      FastCheck.assert(property, { numRuns: 300, seed: 1 })
    },
  )
})

it.each([
  ['<tool_call>{"name":"x"}</tool_call>', ""],
  ['Let me look.\n<function_calls><invoke name="x">', "Let me look."],
  ["<function=shell>{}</function> Done.", "Done."],
  ['[TOOL_CALLS][{"name":"x"}]', ""],
  ['{"name": "shell", "arguments": {"command": "ls"}}', ""],
  ["Models write `<tool_call>` first.", "Models write `<tool_call>` first."],
  ["It prints <function main at 0x7f> and exits.", "It prints <function main at 0x7f> and exits."],
  ['{"name": "Ada", "age": 3}', '{"name": "Ada", "age": 3}'],
])("takes a tool call written as text out of %j", (text, left) => expect(withoutToolMarkup(text)).toBe(left))

describe("a mail's sender", () => {
  const pass = "mx.test; spf=pass; dmarc=pass (p=none) header.from=good.test"
  const senderOf = (verdicts: ReadonlyArray<string>, froms = ["Ada <Ada@good.test>"]) =>
    vouchedSender(
      {
        from: { name: "Ada", address: "Ada@good.test" },
        headers: [
          ...verdicts.map((value) => ({ key: "authentication-results", originalKey: "", value })),
          ...froms.map((value) => ({ key: "from", originalKey: "", value })),
        ],
      },
      "mx.test",
    )

  it("counts when the receiving server vouches for it", () => expect(senderOf([pass])).toBe("ada@good.test"))

  it.each([
    [[]],
    [["mx.test; dmarc=fail header.from=good.test", pass]],
    [[pass.replace("mx.test", "other.test")]],
    [[pass.replace("good.test", "evil.test")]],
    [['mx.test; spf=pass smtp.mailfrom="a; dmarc=pass header.from=good.test "@evil.test']],
    [["mx.test; spf=pass (a; dmarc=pass header.from=good.test )"]],
    [[`${pass}; dmarc=fail header.from=good.test`]],
  ])("does not count with %j", (verdicts) => expect(senderOf(verdicts)).toBeUndefined())

  it("does not count beside a second one", () => {
    expect(senderOf([pass], ["ada@good.test", "eve@good.test"])).toBeUndefined()
    expect(senderOf([pass], ["ada@good.test, eve@good.test"])).toBeUndefined()
  })
})
