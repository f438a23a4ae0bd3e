import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as FastCheck from "effect/FastCheck"
import { Agent, type As, builtins, type ModelRequest } from "../../src/index.ts"
import { calling, echo, scripted } from "../support/agent.ts"

/** Names that differ only in case, spacing or quoting must still be different callers. */
const owners = ["ada", "Ada", "ada ", 'ada","team', "%"]
const callers: ReadonlyArray<As> = owners.flatMap((owner, i) => [
  ...(["personal", "team", "public"] as const).slice(0, i === 0 ? 3 : 1).map((audience) => ({ owner, audience })),
  ...(i === 0 ? [{ owner, audience: "personal" as const, plane: "private" }] : []),
])

const kinds = [
  "store",
  "capture",
  "spill",
  "recall",
  "get",
  "update",
  "forget",
  "export",
  "purge",
  "graph",
  "page",
  "turn",
] as const
const step = FastCheck.record({
  kind: FastCheck.constantFrom(...kinds, "store", "capture", "turn"),
  who: FastCheck.nat(callers.length - 1),
  pick: FastCheck.nat(1000),
})
type Step = typeof step extends FastCheck.Arbitrary<infer A> ? A : never

const tools = [...Object.values(builtins), echo]
const names = tools.map(({ spec }) => spec.name)
const config = {
  knowledge: { enabled: true },
  tools: { inline_chars: 2000 },
  audiences: { team: { allowed_tools: names }, public: { allowed_tools: names } },
}

const markOf = (who: number) => `mark${who}x`
const marksIn = (seen: string) => new Set(Array.from(seen.matchAll(/mark(\d+)x/g), ([, who]) => Number(who)))

/** An owner may go on with their own session of the same or a lower audience. It keeps that audience, and may be pinned. */
const joinSession = (sessions: Map<number, Array<number>>, { who, pick }: Step) => {
  const members = sessions.get(pick % 4) ?? [who]
  sessions.set(pick % 4, members)
  const [founder, caller] = [callers[members[0] ?? who], callers[who]]
  expect(caller?.owner).toBe(founder?.owner)
  const ranks = ["public", "team", "personal"]
  expect(ranks.indexOf(`${caller?.audience}`)).toBeGreaterThanOrEqual(ranks.indexOf(`${founder?.audience}`))
  if (caller?.plane && caller.audience === founder?.audience) members.push(who)
  return members
}

const play = (steps: ReadonlyArray<Step>, reached: Set<string>) => {
  // The model tries the id that it is given, and repeats nothing, so each mark in a request was put there by the runtime.
  const reply = ({ messages }: ModelRequest) => {
    const last = messages.at(-1)
    const id = last?.role === "user" && /call_\w+/.exec(last.text)?.[0]
    return id ? calling("tool_output_read", { call_id: id }) : "done"
  }
  const { layer, requests } = scripted(
    Array.from({ length: steps.length * 2 }, () => reply),
    { tools, config },
  )
  const ids = { mem: ["mem_none"], node: ["node_none"], call: ["call_none"] }
  const kept = callers.map(() => new Map<string, string>())

  const act = Effect.fnUntraced(function* ({ kind, who, pick }: Step) {
    const as = { ...callers[who], approvals: "yes" as const }
    const call = (name: string, input: object) => Agent.callTool(name, input, as)
    const any = (list: ReadonlyArray<string>) => list[pick % list.length]
    const [key, content] = [`key${pick % 3}`, `topic ${markOf(who)} ${pick}`]
    const graph = (action: string, input: object = {}) => call("knowledge", { action, ...input })
    switch (kind) {
      case "store":
        kept[who]?.set(key, content)
        return yield* call("memory_store", { key, content })
      case "capture":
        return yield* graph("capture", {
          node_type: any(["expert", "client"]),
          title: "t",
          content,
          tags: ["t", markOf(who)],
        })
      case "spill":
        return yield* call("echo", { text: `${content} `.repeat(300) })
      case "recall":
        return yield* call("memory_recall", { query: any(["topic", "*", markOf(pick % callers.length)]) })
      case "get":
        return yield* call("memory_get", { ids: [...ids.mem, key] })
      case "update":
        return yield* call("memory_update", { id: any(ids.mem), old_text: "topic", new_text: `topic ${markOf(who)}` })
      case "forget":
        kept[who]?.delete(key)
        return yield* call("memory_forget", { key })
      case "export":
        return yield* call("memory_export", {})
      case "purge":
        kept[who]?.clear()
        return yield* call("memory_purge", { namespace: "default" })
      case "graph":
        return yield* Effect.all([
          graph("relate", { from_id: any(ids.node), relation: "authored_by", to_id: ids.node.at(-1) }),
          graph("search", { query: any(["topic", ""]) }),
          graph("suggest", { query: "topic" }),
          graph("expert_find", { tags: ["t"] }),
          graph("graph_stats"),
          graph("graph_neighbors", { node_id: any(ids.node) }),
          graph("client_network", { client_id: any(ids.node) }),
        ])
      case "page":
        return yield* Effect.forEach(ids.call, (call_id) => call("tool_output_read", { call_id }))
      case "turn": {
        const before = requests.length
        yield* Effect.either(Agent.run(`topic ${any(ids.call)}`, { ...as, session: `s${pick % 4}` }))
        return requests.slice(before).map(({ system, messages }) => ({ system, messages }))
      }
    }
  })

  return Effect.gen(function* () {
    const sessions = new Map<number, Array<number>>()
    for (const each of steps) {
      const seen = yield* act(each)
      const text = JSON.stringify(seen)
      for (const name of ["mem", "node", "call"] as const) {
        if (name === "call" && each.kind !== "spill") continue
        ids[name] = [...new Set([...ids[name], ...(text.match(new RegExp(`${name}_[a-z0-9]{12,}`, "g")) ?? [])])]
      }
      const allowed = each.kind === "turn" && text !== "[]" ? joinSession(sessions, each) : [each.who]
      // A receipt repeats the input, which may name another caller's mark.
      const marks = marksIn(JSON.stringify(seen, (key, value) => (key === "receipt" ? undefined : value)))
      expect(
        [...marks].filter((who) => !allowed.includes(who)),
        `${each.kind} by ${each.who}`,
      ).toEqual([])
      if (marks.size > 0) reached.add(each.kind)
    }
    for (const [who, as] of callers.entries()) {
      const { output } = yield* Agent.callTool("memory_export", {}, as)
      expect([...marksIn(output)].filter((other) => other !== who)).toEqual([])
      for (const key of kept[who]?.keys() ?? []) expect(output).toContain(key)
    }
  }).pipe(Effect.provide(layer), Effect.runPromise)
}

it("lets nothing that one owner, audience or plane stored reach another", { timeout: 480_000 }, async () => {
  const reached = new Set<string>()
  const histories = FastCheck.array(step, { minLength: 60, maxLength: 80 })
  await FastCheck.assert(
    FastCheck.asyncProperty(histories, (steps) => play(steps, reached)),
    { seed: 7, numRuns: 10, endOnFailure: true },
  )
  // Each way of reading did return the caller's own data, so none passed by failing.
  expect([...reached]).toEqual(expect.arrayContaining(["recall", "get", "update", "export", "graph", "page", "turn"]))
})
