import type { Observer } from "./activity.ts"
import type { Health } from "./Daemon.ts"

const counted = {
  chela_turns_total: "Turns that gave an answer, by how they ended.",
  chela_tool_calls_total: "Tool calls of conversations, by outcome.",
  chela_tokens_total: "Tokens of model replies.",
  chela_cost_usd_total: "The cost of the turns whose price is known.",
  chela_approvals_asked_total: "Calls that were parked for approval.",
}

const totals = new Map<string, Map<string, number>>()

const add = (name: keyof typeof counted, labels: string, amount = 1) => {
  const series = totals.get(name) ?? new Map<string, number>()
  totals.set(name, series.set(labels, (series.get(labels) ?? 0) + amount))
}

export const count: Observer = (_, event) => {
  if (event.type === "tool_result") add("chela_tool_calls_total", `{outcome="${event.result.receipt.outcome}"}`)
  else if (event.type === "parked") add("chela_approvals_asked_total", "")
  else if (event.type === "step") {
    add("chela_tokens_total", '{kind="input"}', event.usage.inputTokens)
    add("chela_tokens_total", '{kind="output"}', event.usage.outputTokens)
  } else if (event.type === "answer") {
    add("chela_turns_total", `{stop="${event.answer.stop}"}`)
    add("chela_cost_usd_total", "", event.answer.costUsd ?? 0)
  }
}

const family = (name: string, type: string, help: string, series: Iterable<readonly [string, number]>) =>
  `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${Array.from(series, ([labels, value]) => `${name}${labels} ${value}\n`).join("")}`

/** In Prometheus's text format. */
export const exposition = (health: ReadonlyMap<string, Health>, parked: number): string => {
  const { user, system } = process.cpuUsage()
  const failing = Array.from(
    health,
    ([name, { state }]) => [`{name=${JSON.stringify(name)}}`, Number(state === "failing")] as const,
  )
  return [
    ...Object.entries(counted).map(([name, help]) => family(name, "counter", help, totals.get(name) ?? [])),
    family("chela_approvals_waiting", "gauge", "Calls that wait for approval.", [["", parked]]),
    family("chela_resident_failing", "gauge", "Whether a resident is failing.", failing),
    family("process_resident_memory_bytes", "gauge", "Resident memory.", [["", process.memoryUsage.rss()]]),
    family("process_cpu_seconds_total", "counter", "User and system CPU time.", [["", (user + system) / 1e6]]),
  ].join("")
}
