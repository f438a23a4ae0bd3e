import { createParser } from "eventsource-parser"

/** Kept for this tab only: another program may serve this port later. */
const kept = sessionStorage

export const isSignedIn = (): boolean => kept.getItem("token") !== null
export const startingFolder = (): string => kept.getItem("workspace") ?? ""

export const signOut = (): void => {
  kept.clear()
  location.reload()
}

class ApiError extends Error {
  readonly _tag: "Unreachable" | "NotFound" | "Refused"
  constructor(tag: ApiError["_tag"], message: string) {
    super(message)
    this._tag = tag
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

const request = async (
  method: string,
  path: string,
  body?: object,
  signal?: AbortSignal,
  token = kept.getItem("token"),
) => {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" }
  const response = await fetch(path, {
    method,
    headers,
    body: body && JSON.stringify(body),
    signal,
    cache: "no-store",
  }).catch(() => {
    throw new ApiError("Unreachable", "The daemon cannot be reached.")
  })
  if (response.ok) return response
  if (response.status === 401 && isSignedIn()) signOut()
  const problem: { message?: string } = await response.json().catch(() => ({}))
  const message = response.status === 401 ? "That is not this daemon's token." : problem.message
  throw new ApiError(
    response.status === 404 ? "NotFound" : "Refused",
    message ?? `The daemon answered ${response.status}.`,
  )
}

export const signIn = async (token: string): Promise<void> => {
  await request("GET", "/api/health", undefined, undefined, token)
  kept.setItem("token", token)
}

export const redeem = async (ticket: string): Promise<void> => {
  const given: { token: string; workspace?: string } = await (
    await request("POST", `/console/tickets/${ticket}`)
  ).json()
  kept.setItem("token", given.token)
  kept.setItem("workspace", given.workspace ?? "")
}

/** `A` is the caller's word for what the endpoint gives. */
export const call = async <A = unknown>(method: string, path: string, body?: object): Promise<A> =>
  JSON.parse((await (await request(method, `/api${path}`, body)).text()) || "null")

export const get = <A>(path: string): Promise<A> => call("GET", path)

export const getIfThere = <A>(path: string): Promise<A | undefined> =>
  get<A>(path).catch((error: unknown) =>
    error instanceof ApiError && error._tag === "NotFound" ? undefined : Promise.reject(error),
  )

export const sessionPath = (id: string): string => `/sessions/${encodeURIComponent(id)}`

/** Passes on each event of a stream, until it ends. */
export const stream = async <Event>(
  path: string,
  body: object | undefined,
  onEvent: (event: Event) => void,
  signal?: AbortSignal,
): Promise<void> => {
  const response = await request(body ? "POST" : "GET", `/api${path}`, body, signal)
  const parser = createParser({ onEvent: ({ data }) => onEvent(JSON.parse(data)) })
  await response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
}

/** As `stream`, but it connects again after a break. Each connection begins with `following`. Gives the way to stop. */
export const follow = <Event>(
  path: string,
  onEvent: (event: Event | { readonly type: "following" }) => void,
): (() => void) => {
  const stop = new AbortController()
  const connect = () => {
    const again = () => stop.signal.aborted || setTimeout(connect, 1000)
    stream(path, undefined, onEvent, stop.signal).then(again, again)
  }
  connect()
  return () => stop.abort()
}
