import { expect, it } from "vitest"
import type { ToolSpec } from "../../services/ToolSpec.ts"
import { valueIn } from "../../services/config/Section.ts"
import { bench, Reply, type Routes, type Rules, type Setup, vendor } from "./support.ts"

type Case = readonly [input: { action: string; [key: string]: unknown }, routes: Routes, says: string, asks?: "asks"]

interface StandIn {
  readonly headers: Record<string, string>
  readonly rules: Rules
  readonly setUp: (url: string) => Setup
  readonly always?: Routes
}

export const actionsOf = ({ parameters }: ToolSpec, selector = "action") =>
  new Set(valueIn(parameters, ["properties", selector, "enum"]) as Array<string>)

/** Each case against a server that takes only its routes, then against one that refuses them, then without consent. */
export const testActions = (
  tool: Parameters<ReturnType<typeof bench>["call"]>[0],
  { headers, rules, setUp, always }: StandIn,
  cases: ReadonlyArray<Case>,
) => {
  it("has a case for every action", () =>
    expect(new Set(cases.map(([{ action }]) => action))).toEqual(actionsOf(tool.spec)))

  it.each(cases.map((each) => [each[0].action, ...each] as const))("%s", async (_, input, routes, says, asks?) => {
    const through = async (given: Routes, agrees: boolean) => {
      const { url, requests } = await vendor({ ...always, ...given }, headers, rules)
      return { requests, ...(await bench({ ...setUp(url), agrees }).call(tool, input)) }
    }
    const done = await through(routes, asks !== undefined)
    expect(done.error ?? done.output).toContain(says)
    expect(done.success).toBe(true)
    const refusals = Object.keys(routes).map((route) => [route, new Reply(403, { message: "Not for you" })])
    if (refusals.length > 0) {
      expect((await through(Object.fromEntries(refusals), true)).error).toContain("HTTP 403. Not for you")
    }
    if (asks) expect(await through(routes, false)).toMatchObject({ success: false, requests: [] })
  })
}
