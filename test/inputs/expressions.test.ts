import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { execFileSync } from "node:child_process"
import { describe, expect, it } from "vitest"
import { scan } from "../../layers/policy/shell/scan.ts"
import { commandTemplate, urlTemplate } from "../../layers/skills/templates.ts"
import { evaluate } from "../../src/tools/utilities/expression.ts"
import { awkward, forAll, seeded, soup } from "../support/properties.ts"

/** The words that bash makes of each list of arguments. One shell does them all. */
const wordsByBash = (lists: ReadonlyArray<string>) =>
  execFileSync("bash", {
    input: lists.map((list) => `printf '%s\\0' ${list}; printf '\\1'`).join("\n"),
    encoding: "utf8",
  })
    .split("\u0001")
    .slice(0, -1)
    .map((words) => words.split("\0").slice(0, -1))

describe("a skill's template", () => {
  it("gives bash each value as it is, inside quotes or outside them", () => {
    const template = commandTemplate(`a{{v}} "b {{v}} 'c" 'd "{{v}}' \\"{{ v }}`)
    const values = fc.sample(awkward, seeded()).filter((v) => !v.startsWith("-"))
    expect(wordsByBash(values.map((v) => Either.getOrThrow(template({ v }))))).toEqual(
      values.map((v) => [`a${v}`, `b ${v} 'c`, `d "${v}`, `"${v}`]),
    )
  })

  it("keeps each value within its part of an address", () => {
    const template = urlTemplate("https://example.org/a/{{v}}/b?q={{v}}")
    forAll(
      awkward.filter((v) => !/^\.\.?$/.test(v)),
      (v) => {
        const { host, pathname, searchParams } = new URL(Either.getOrThrow(template({ v })))
        expect([host, pathname.split("/").map(decodeURIComponent), [...searchParams]]).toEqual([
          "example.org",
          ["", "a", v, "b"],
          [["q", v]],
        ])
      },
    )
  })
})

describe("the analysis of a command", () => {
  it("sees the words that bash does, however they are quoted", () => {
    const piece = fc.oneof(
      awkward.map((text) => `'${text.replaceAll("'", "")}'`),
      awkward.map((text) => `"${text.replaceAll(/["$`\\]/g, "\\$&")}"`),
      fc.constantFrom("a", "-", "\\ ", "\\'", "\\\\", "\\$", "\\\na", '"\\a"', "a#", "="),
    )
    const word = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""))
    const lists = fc.sample(
      fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(" ")),
      seeded(),
    )
    expect(lists.map((list) => scan(`tool ${list}`, "/").steps[0]?.argv.slice(1))).toEqual(wordsByBash(lists))
  })

  it("sees the first program or has a doubt, whatever follows it", () =>
    forAll(
      soup(
        "a ",
        "$(",
        ")",
        "(",
        "`",
        "'",
        '"',
        "${",
        "}",
        "{ ",
        "<<",
        "\n",
        ";",
        "|",
        "&",
        "if ",
        "then ",
        "fi",
        "cd ",
        ">",
        "\\",
      ),
      (rest) => {
        const { steps, doubts } = scan(`tool x; ${rest}`, "/")
        expect(doubts.size > 0 || steps.some(({ argv }) => argv[0] === "tool")).toBe(true)
      },
      2000,
    ))
})

describe("the calculator", () => {
  type Term = { readonly text: string; readonly value: bigint; readonly binding: number }
  const within = ({ text, binding }: Term, least: number) => (binding < least ? `(${text})` : text)
  const joined = (a: Term, sign: string, b: Term, binding: number, value: bigint): Term => ({
    text: `${within(a, binding)}${sign}${within(b, binding + 1)}`,
    value,
    binding,
  })
  const term: fc.Memo<Term> = fc.memo((depth) => {
    const number = fc.bigInt({ min: 0n, max: 10n ** 20n }).map((value) => ({ text: String(value), value, binding: 5 }))
    if (depth <= 1) return number
    const pair = fc.tuple(term(), term())
    return fc.oneof(
      number,
      pair.map(([a, b]) => joined(a, " + ", b, 1, a.value + b.value)),
      pair.map(([a, b]) => joined(a, "−", b, 1, a.value - b.value)),
      pair.map(([a, b]) => joined(a, " × ", b, 2, a.value * b.value)),
      term().map((a) => ({ text: `-${within(a, 3)}`, value: -a.value, binding: 3 })),
      term().map((a) => ({ text: `${within(a, 5)}**2`, value: a.value ** 2n, binding: 4 })),
      term().map((a) => ({ text: `abs(${a.text})`, value: a.value < 0n ? -a.value : a.value, binding: 5 })),
    )
  })

  it("is exact on whole numbers, with only the brackets that mathematics needs", () =>
    forAll(term(5), ({ text, value }) => {
      expect(evaluate(text)).toBe(value)
    }))

  it("never gives what is not a finite number", () =>
    forAll(
      soup("1", "0", "9e307", ".5", "+", "-", "*", "/", "^", "%", "(", ")", "sqrt(", "pi"),
      (text) => {
        const value = Either.getOrElse(
          Either.try(() => evaluate(text.slice(0, 12))),
          () => 0,
        )
        expect(typeof value === "bigint" || Number.isFinite(value)).toBe(true)
      },
      3000,
    ))
})
