import { useEffect, useMemo, useState } from "preact/hooks"
import type { JournalEvent } from "../../../services/Journal.ts"
import type { AgentEvent } from "../../../services/Turn.ts"
import { Transcript } from "../../chat/transcript.ts"
import { call, follow, getIfThere, sessionPath, stream } from "../api.ts"
import { useIsVisible } from "../hooks.ts"

const shownEvents = 1000

type Outcome = { readonly type: "error"; readonly error: { readonly message: string } } | AgentEvent

/** The journal is the record: it is read again whenever a turn starts or ends, and live events fill in between. */
export const useConversation = (id: string, onEvent: (event: AgentEvent) => void) => {
  const [, setFrame] = useState(0)
  const isVisible = useIsVisible()

  const conversation = useMemo(() => {
    const path = sessionPath(id)
    let frame = 0
    /** Events that came while the journal was being read. */
    let held: Array<AgentEvent> | undefined
    const redraw = () => void (frame ||= requestAnimationFrame((time) => ((frame = 0), setFrame(time))))

    const reload = async () => {
      const mine: Array<AgentEvent> = (held = [])
      const stored = await getIfThere<ReadonlyArray<JournalEvent>>(`${path}/events?last=${shownEvents}`).then(
        (events) => events ?? [],
        () => undefined,
      )
      if (held !== mine) return
      held = undefined
      if (stored) self.transcript = new Transcript(stored)
      self.isLoaded = true
      for (const event of mine) self.transcript.apply(event)
      redraw()
    }

    const take = (event: AgentEvent | { readonly type: "following" }) => {
      if (event.type === "following") return void reload()
      if (held) held.push(event)
      else self.transcript.apply(event)
      if (event.type === "started" || event.type === "answer") void reload()
      onEvent(event)
      redraw()
    }

    const self = {
      transcript: new Transcript(),
      isLoaded: false,
      watch: () => follow<AgentEvent>(`${path}/stream`, take),
      /** Steers the running turn, or starts one. `taken` is called once the daemon has the text. */
      send: async (text: string, options: object, taken: () => void) => {
        if (self.transcript.isBusy && (await call<{ taken: boolean }>("POST", `${path}/steer`, { text })).taken) {
          taken()
          self.transcript.say(text)
          return redraw()
        }
        let failure: string | undefined
        await stream<Outcome>("/prompts/stream", { ...options, text, session: id, detached: true }, (event) => {
          if (event.type === "started") taken()
          if (event.type === "error") failure = event.error.message
        })
        if (failure === undefined) return
        await reload()
        throw new Error(failure)
      },
      stop: async () => {
        await call("POST", `${path}/cancel`)
        await reload()
        self.transcript.end()
      },
    }
    return self
  }, [id])

  // A browser allows six connections to a host, so a hidden tab gives up its own.
  useEffect(() => (isVisible ? conversation.watch() : undefined), [conversation, isVisible])
  return conversation
}
