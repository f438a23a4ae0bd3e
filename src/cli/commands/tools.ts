import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import { text } from "node:stream/consumers"
import { Agent } from "../../../services/Agent.ts"
import type { ToolListing } from "../../../services/ToolCalls.ts"
import { command, type Group } from "../command.ts"
import { Failed, UsageError } from "../failures.ts"
import { callerFrom, host } from "../host.ts"
import { caller, flag, json } from "../options.ts"
import { print, printJson, report, table } from "../output.ts"

const name = Args.text({ name: "NAME" })

const rowOf = ({ spec, status, reason }: ToolListing) => ({
  name: spec.name,
  tier: spec.tier,
  needs: spec.needs,
  loaded: spec.loaded,
  status,
  reason,
  prompts: spec.asks,
})

const list = command(
  "List the tools that the audience gets",
  { ...caller, json, all: flag("all", "Also list the tools that it does not get, and why.") },
  Effect.fnUntraced(function* (flags) {
    const listings = yield* Effect.provide(Agent.tools(yield* callerFrom(flags)), host())
    const rows = listings.filter(({ status }) => flags.all || status === "enabled").map(rowOf)
    yield* report(flags.json, rows, () =>
      table([
        ["NAME", "TIER", "LOADED", "PROMPTS", "NEEDS", "STATUS"],
        ...rows.map((row) => [
          row.name,
          String(row.tier),
          row.loaded,
          row.prompts ? "yes" : "no",
          row.needs.join(", "),
          row.reason ? `${row.status}: ${row.reason}` : row.status,
        ]),
      ]),
    )
  }),
)

const tierReasons = {
  1: "it needs a kernel service and no host service",
  2: "it needs a live handle of the host",
  3: "all that it needs can be built from the request",
}

const explain = ({ spec, status, reason }: ToolListing) => {
  const traits = Object.entries(spec.traits).flatMap(([trait, value]) =>
    value === false ? [] : value === true ? trait : `${trait} (${value})`,
  )
  const facts = table([
    ["Needs", spec.needs.join(", ") || "nothing"],
    ["Reaches", spec.reach.join(", ") || "nothing"],
    ["Tier", `${spec.tier}: ${tierReasons[spec.tier]}`],
    ["Traits", traits.join(", ") || "none"],
    ["Loaded", spec.loaded],
    [
      "Status",
      reason ? `${status}: ${reason}` : `${status}, and ${spec.asks ? "may ask first" : "runs without asking"}`,
    ],
  ])
  return `${spec.name}: ${spec.description}\n\n${facts}\n\nInput:\n${JSON.stringify(spec.parameters, undefined, 2)}`
}

const show = command(
  "Explain a tool's input, needs, tier and verdict",
  { name, ...caller, json },
  Effect.fnUntraced(function* (flags) {
    const listings = yield* Effect.provide(Agent.tools(yield* callerFrom(flags)), host())
    const found = listings.find(({ spec }) => spec.name === flags.name)
    if (!found)
      return yield* new Failed({ message: `There is no tool named "${flags.name}". See "chela tools list --all".` })
    const { description, parameters, reach, traits } = found.spec
    yield* report(flags.json, { ...rowOf(found), description, reach, traits, parameters }, () => explain(found))
  }),
)

const input = Options.text("input").pipe(
  Options.withDescription("The tool's input as JSON, or - to read it from stdin. Default: {}."),
  Options.withDefault("{}"),
)

const call = command(
  "Call one tool through the pipeline",
  { name, input, ...caller, json },
  Effect.fnUntraced(function* (flags) {
    const value = yield* Effect.tryPromise({
      try: async (): Promise<unknown> => JSON.parse(flags.input === "-" ? await text(process.stdin) : flags.input),
      catch: (error) => new UsageError({ message: `--input is not JSON: ${String(error)}` }),
    })
    const result = yield* Effect.provide(Agent.callTool(flags.name, value, yield* callerFrom(flags)), host())
    if (flags.json) yield* printJson(result)
    else if (result.output !== "") yield* print(result.output)
    if (!result.success) yield* new Failed({ message: result.error ?? "" })
  }),
)

export default { commands: { list, show, call }, byDefault: "list" } satisfies Group
