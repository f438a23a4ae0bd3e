import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks"
import { messageOf } from "./api.ts"

export interface Loaded<A> {
  readonly value?: A | undefined
  readonly error?: string | undefined
  readonly reload: () => void
}

export const useEvent = (target: EventTarget, name: string, listener: (event: Event) => void): void =>
  useLayoutEffect(() => {
    target.addEventListener(name, listener)
    return () => target.removeEventListener(name, listener)
  })

export const useIsVisible = (): boolean => {
  const [isVisible, setVisible] = useState(!document.hidden)
  useEvent(document, "visibilitychange", () => setVisible(!document.hidden))
  return isVisible
}

/** Loads again when `key` changes, and every so often while the tab can be seen. The last value outlasts a failure. */
export const useLoaded = <A>(load: () => Promise<A>, everyMs?: number, key?: unknown): Loaded<A> => {
  const [state, setState] = useState<Omit<Loaded<A>, "reload">>({})
  const [round, setRound] = useState(0)
  const reload = () => setRound((count) => count + 1)
  const isVisible = useIsVisible()
  useEffect(() => {
    let isCurrent = true
    let timer: ReturnType<typeof setTimeout> | undefined
    void load()
      .then(
        (value) => isCurrent && setState({ value }),
        (error: unknown) => isCurrent && setState(({ value }) => ({ value, error: messageOf(error) })),
      )
      .then(() => (timer = isCurrent && isVisible && everyMs ? setTimeout(reload, everyMs) : undefined))
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [round, key, isVisible])
  return { ...state, reload }
}

/** Runs one action at a time, and keeps what went wrong with it. */
export const useAction = (after?: () => void) => {
  const [error, setError] = useState<string>()
  const isRunning = useRef(false)
  const run = (action: () => Promise<unknown>) => {
    if (isRunning.current) return
    isRunning.current = true
    setError(undefined)
    void action()
      .catch((failure: unknown) => setError(messageOf(failure)))
      .then(() => ((isRunning.current = false), after?.()))
  }
  return { run, error }
}
