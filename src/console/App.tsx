import type { VNode } from "preact"
import { useEffect, useState } from "preact/hooks"
import { get, signOut } from "./api.ts"
import { CanvasView } from "./canvas/CanvasView.tsx"
import { Chat } from "./chat/Chat.tsx"
import { type Loaded, useEvent, useLoaded } from "./hooks.ts"
import { Approvals, type Waiting } from "./views/Approvals.tsx"
import { Cost } from "./views/Cost.tsx"
import { Procedures } from "./views/Procedures.tsx"
import { Receipts } from "./views/Receipts.tsx"
import { Schedules } from "./views/Schedules.tsx"
import { Sessions } from "./views/Sessions.tsx"
import { Tools } from "./views/Tools.tsx"

type View = readonly [name: string, title: string, draw: (id: string, waiting: Loaded<ReadonlyArray<Waiting>>) => VNode]

const chat: View = ["chat", "Chat", (id, waiting) => <Chat key={id} id={id} waiting={waiting} />]

const views: ReadonlyArray<View> = [
  chat,
  ["approvals", "Approvals", (_, waiting) => <Approvals waiting={waiting} />],
  ["sessions", "Sessions", (id) => (id ? <Receipts key={id} id={id} /> : <Sessions />)],
  ["canvas", "Canvas", () => <CanvasView />],
  ["schedules", "Schedules", () => <Schedules />],
  ["procedures", "Procedures", () => <Procedures />],
  ["cost", "Cost", () => <Cost />],
  ["tools", "Tools", () => <Tools />],
]

const newSession = () =>
  `s_${Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join("")}`

/** A chat has its id from the start, and the link to Chat leads back to the last one. */
const readRoute = () => {
  const [, name, escaped = ""] = location.hash.split("/")
  const view = views.find(([each]) => each === name) ?? chat
  const named = new URLSearchParams(`id=${escaped}`).get("id") ?? ""
  if (view !== chat) return { view, id: named }
  const id = named || (name !== "new" && sessionStorage.getItem("chat")) || newSession()
  sessionStorage.setItem("chat", id)
  history.replaceState(null, "", `#/chat/${encodeURIComponent(id)}`)
  return { view, id }
}

export const App = () => {
  const [{ view, id }, setRoute] = useState(readRoute)
  const waiting = useLoaded(() => get<ReadonlyArray<Waiting>>("/approvals"), 2000)
  const count = waiting.value?.length ?? 0
  useEvent(window, "hashchange", () => setRoute(readRoute()))
  useEvent(window, "keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || event.ctrlKey || event.metaKey || event.altKey) return
    if (event.target instanceof Element && event.target.matches("input, textarea, select")) return
    const wanted = views[Number(event.key) - 1]
    if (wanted) location.hash = `#/${wanted[0]}`
  })
  useEffect(() => void (document.title = `${count > 0 ? `(${count}) ` : ""}${view[1]} · Chela`), [view, count])

  return (
    <div class="app">
      <nav aria-label="Views">
        <span class="brand">
          <img src="/console/icon.svg" alt="" /> <span>Chela</span>
        </span>
        {views.map(([name, title], at) => (
          <a
            key={name}
            href={`#/${name}`}
            aria-current={name === view[0] ? "page" : undefined}
            aria-keyshortcuts={String(at + 1)}
          >
            {title}
            {name === "approvals" && count > 0 ? <b class="count">{count}</b> : <kbd aria-hidden="true">{at + 1}</kbd>}
          </a>
        ))}
        <button class="quiet" onClick={signOut}>
          Sign out
        </button>
      </nav>
      <main key={view[0]}>{view[2](id, waiting)}</main>
    </div>
  )
}
