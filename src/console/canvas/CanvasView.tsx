import { useEffect, useRef, useState } from "preact/hooks"
import type { CanvasListing } from "../../../layers/canvas/store.ts"
import type { CanvasEvent } from "../../../layers/canvas/Viewers.ts"
import { call, follow, get, messageOf } from "../api.ts"
import { useLoaded } from "../hooks.ts"
import { Empty, Problem } from "../parts.tsx"
import { stageIn } from "./stage.ts"

const labelOf = ({ id, owner, audience }: CanvasListing) =>
  owner === "local" && audience === "personal" ? id : `${id} (${owner}, ${audience})`

export const CanvasView = () => {
  // It also asks now and then, for what a process other than the daemon has rendered.
  const canvases = useLoaded(() => get<ReadonlyArray<CanvasListing>>("/canvases"), 3000)
  const [picked, setPicked] = useState<string>()
  const [error, setError] = useState<string>()
  const holder = useRef<HTMLDivElement>(null)
  const stage = useRef<ReturnType<typeof stageIn>>()
  const current = canvases.value?.find(({ key }) => key === picked) ?? canvases.value?.[0]
  const report = (failure: unknown) => setError(messageOf(failure))

  useEffect(() => {
    if (!holder.current) return undefined
    const { evaluate } = (stage.current = stageIn(holder.current))
    return follow<CanvasEvent>("/canvases/stream", (event) => {
      canvases.reload()
      if (event.type === "following") return
      setPicked(event.key)
      if (event.type !== "eval") return
      evaluate(event.key, event.expression)
        .then((result) => call("POST", `/canvases/evals/${event.request}`, result))
        .catch(report)
    })
  }, [])

  useEffect(() => {
    if (canvases.value) stage.current?.show(current?.key ?? "").then(() => setError(undefined), report)
  }, [current?.version])

  return (
    <section class="canvas">
      <header>
        <h1>Canvas</h1>
        {current && (
          <select
            aria-label="Canvas to show"
            value={current.key}
            onChange={(event) => setPicked(event.currentTarget.value)}
          >
            {canvases.value?.map((each) => (
              <option key={each.key} value={each.key}>
                {labelOf(each)}
              </option>
            ))}
          </select>
        )}
      </header>
      <Problem text={canvases.error ?? error} />
      {canvases.value?.length === 0 && (
        <Empty>Nothing is drawn yet. Ask the agent to show something on the canvas.</Empty>
      )}
      <div class="stage" ref={holder} />
    </section>
  )
}
