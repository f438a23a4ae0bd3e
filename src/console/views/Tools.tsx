import { useLayoutEffect, useRef, useState } from "preact/hooks"
import type { Audience } from "../../../services/Principal.ts"
import type { ToolListing } from "../../../services/ToolCalls.ts"
import type { ToolSpec } from "../../../services/ToolSpec.ts"
import { get } from "../api.ts"
import { useLoaded } from "../hooks.ts"
import { Badge, Empty, Page, Search } from "../parts.tsx"

const audiences: ReadonlyArray<Audience> = ["public", "team", "personal"]
const columns = ["Public", "Team", "Personal", "Off"]
const tiers = [
  [1, "needs a kernel service"],
  [2, "needs a live part of the host"],
  [3, "needs only what comes with the request"],
] as const

interface Mapped {
  readonly spec: ToolSpec
  readonly services: string
  /** In the order of `audiences`. */
  readonly listings: ReadonlyArray<ToolListing | undefined>
  readonly column: string
}

const load = async (): Promise<ReadonlyArray<Mapped>> => {
  const lists = await Promise.all(
    audiences.map((audience) => get<ReadonlyArray<ToolListing>>(`/tools?audience=${audience}`)),
  )
  const byName = lists.map((list) => new Map(list.map((listing) => [listing.spec.name, listing])))
  return (lists.at(-1) ?? []).map(({ spec }) => {
    const listings = byName.map((each) => each.get(spec.name))
    const column = columns.at(listings.findIndex((listing) => listing?.status === "enabled")) ?? ""
    return { spec, listings, column, services: spec.needs.toSorted().join(" + ") || "No service" }
  })
}

const Details = ({ tool: { spec, listings }, onClose }: { tool: Mapped; onClose: () => void }) => {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={spec.name}>
      <div class="row">
        <h2>{spec.name}</h2>
        <button onClick={() => dialog.current?.close()}>Close</button>
      </div>
      <p>{spec.description}</p>
      <p class="muted">
        Tier {spec.tier} · reaches {spec.reach.join(", ") || "nothing"}
        {spec.asks && " · may ask for approval"}
      </p>
      {audiences.map((audience, at) => (
        <p key={audience}>
          <b>{columns[at]}</b> <Badge state={listings[at]?.status ?? "absent"} />{" "}
          <span class="muted">{listings[at]?.reason}</span>
        </p>
      ))}
    </dialog>
  )
}

const TierMap = ({ tools, pick }: { tools: ReadonlyArray<Mapped>; pick: (tool: Mapped) => void }) => (
  <table class="map">
    <thead>
      <tr>
        <th>Services</th>
        {columns.map((column) => (
          <th key={column}>{column}</th>
        ))}
      </tr>
    </thead>
    <tbody>
      {[...new Set(tools.map(({ services }) => services))].sort().map((services) => (
        <tr key={services}>
          <th scope="row">{services}</th>
          {columns.map((column) => (
            <td key={column} data-column={column}>
              {tools
                .filter((tool) => tool.services === services && tool.column === column)
                .map((tool) => (
                  <button key={tool.spec.name} class="chip" onClick={() => pick(tool)}>
                    {tool.spec.name}
                  </button>
                ))}
            </td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
)

export const Tools = () => {
  const tools = useLoaded(load)
  const [query, setQuery] = useState("")
  const [picked, setPicked] = useState<Mapped>()
  return (
    <Page title="Tools" of={tools} tools={<Search label="Search tools" onChange={setQuery} />}>
      {(all) => {
        const found = all.filter(({ spec, services }) => `${spec.name} ${services}`.toLowerCase().includes(query))
        return (
          <>
            <p class="muted">Each tool stands under the widest audience that may use it now.</p>
            {found.length === 0 && <Empty>No tool matches.</Empty>}
            {tiers.map(([tier, meaning]) => {
              const own = found.filter(({ spec }) => spec.tier === tier)
              return (
                own.length > 0 && (
                  <section key={tier} class="card">
                    <h2>
                      Tier {tier} <span class="muted">{meaning}</span>
                    </h2>
                    <TierMap tools={own} pick={setPicked} />
                  </section>
                )
              )
            })}
            {picked && <Details tool={picked} onClose={() => setPicked(undefined)} />}
          </>
        )
      }}
    </Page>
  )
}
