import { useMemo, useState } from "preact/hooks"
import { printable } from "../../../services/printable.ts"
import type { CallEntry, Entry } from "../../chat/transcript.ts"
import { gistOf, inputText, linesOf } from "../../chat/wording.ts"
import { Markdown } from "./Markdown.tsx"

const Call = ({ name, input, result }: CallEntry) => {
  const [isToggled, setToggled] = useState<boolean>()
  const lines = result?.text ? linesOf(printable(result.text)) : []
  const isNotable = result?.failed === true || lines.some(([kind]) => kind === "hunk")
  const isOpen = isToggled ?? isNotable
  const state = !result ? "running" : result.failed ? "failed" : "succeeded"
  return (
    <details
      class={`call ${state}`}
      open={isOpen}
      onToggle={({ currentTarget }) => currentTarget.open !== isOpen && setToggled(currentTarget.open)}
    >
      <summary>
        <i role="img" aria-label={state} />
        <b>{printable(name)}</b>
        <span>{printable(gistOf(input).slice(0, 300))}</span>
      </summary>
      {isOpen && lines.length > 0 && (
        <pre>
          {lines.map(([kind, line]) => (
            <span class={kind}>{line || " "}</span>
          ))}
        </pre>
      )}
      {isOpen && (
        <details class="input">
          <summary>Input</summary>
          <pre>{printable(inputText(input))}</pre>
        </details>
      )}
    </details>
  )
}

export const EntryView = ({ entry }: { entry: Entry }) =>
  useMemo(() => {
    if (entry.kind === "call") return <Call {...entry} />
    if (entry.kind === "reply") return <Markdown text={entry.text} />
    return <p class={entry.kind === "note" ? `note ${entry.tone}` : "said"}>{entry.text}</p>
  }, [entry])
