import { expect, it } from "vitest"
import { builtins } from "../../src/index.ts"
import { rank } from "../../src/tool/rank.ts"
import { keptAside, tuning } from "./requests.ts"

const deferred = Object.values(builtins).flatMap(({ spec }) => (spec.loaded === "deferred" ? spec : []))

it.each([
  ["tuning", tuning],
  ["kept-aside", keptAside],
])("puts the right tool in the top five for 95%% of the %s requests", (_, cases) => {
  const missed = cases.filter(
    ({ request, tools }) =>
      !rank(deferred, request)
        .slice(0, 5)
        .some(({ name }) => tools.includes(name)),
  )
  expect(missed.length, missed.map(({ request }) => request).join("\n")).toBeLessThanOrEqual(cases.length * 0.05)
})
