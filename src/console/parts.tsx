import type { ComponentChildren } from "preact"
import type { Loaded } from "./hooks.ts"

export const Problem = ({ text }: { text: string | undefined }) =>
  text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>

const tones: Readonly<Record<string, string>> = {
  ...Object.fromEntries(["succeeded", "ok", "active", "completed", "enabled"].map((state) => [state, "good"])),
  ...Object.fromEntries(["failed", "denied", "invalid", "blocked"].map((state) => [state, "bad"])),
  ...Object.fromEntries(
    ["running", "waiting_approval", "paused_checkpoint", "unknown", "interrupted"].map((state) => [state, "warning"]),
  ),
}

export const Badge = ({ state }: { state: string }) => (
  <span class={`badge ${tones[state] ?? ""}`}>{state.replaceAll("_", " ")}</span>
)

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" })

export const Time = ({ at }: { at: number }) => <time dateTime={new Date(at).toISOString()}>{clock.format(at)}</time>

export const Page = <A,>(props: {
  title: string
  tools?: ComponentChildren
  of: Loaded<A>
  children: (value: A) => ComponentChildren
}) => (
  <div class="page">
    <header>
      <h1>{props.title}</h1>
      {props.tools}
    </header>
    <Problem text={props.of.error} />
    {props.of.value !== undefined && props.children(props.of.value)}
  </div>
)

export const Search = ({ label, onChange }: { label: string; onChange: (lowered: string) => void }) => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    onInput={(event) => onChange(event.currentTarget.value.trim().toLowerCase())}
  />
)

export const linkTo = (view: string, id: string): string => `#/${view}/${encodeURIComponent(id)}`
