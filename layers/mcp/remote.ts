import { type StoredOAuthClientInformation, type StoredOAuthTokens } from "@modelcontextprotocol/client"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { join } from "node:path"
import { type Caller, withCaller } from "../../services/Caller.ts"
import type { ServerSettings } from "../../services/config/mcp.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Http } from "../../services/Http.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Secrets } from "../../services/Secrets.ts"
import { digest } from "../digest.ts"
import { lockFile } from "../fileLock.ts"
import { filledIn } from "../outside/filledIn.ts"
import { asFetch, type Fetch } from "../web/asFetch.ts"

/** A server at an address, with its secrets filled in. */
export interface Remote {
  readonly name: string
  readonly url: string
  readonly oauth: NonNullable<ServerSettings["oauth"]>
  readonly fetch: Fetch
}

export interface SignIn {
  readonly client?: StoredOAuthClientInformation | undefined
  readonly tokens?: StoredOAuthTokens | undefined
  /** What the server has asked for, for the next sign-in. */
  readonly scope?: string | undefined
  readonly metadataUrl?: string | undefined
}

/** One server's sign-in, shared by the processes of a home. */
export interface Keyring {
  readonly read: () => SignIn
  readonly save: (changes: SignIn) => Promise<void>
  readonly alone: (action: () => Promise<void>) => Promise<void>
}

const maxResponseBytes = 256 * 1024 * 1024

/** A connection outlives the calls that use it, so its requests are the host's, and belong to no session. */
const noLog: Caller["log"] = {
  id: "mcp",
  append: () => {},
  sign: () => {
    throw new Error("A connection makes no calls")
  },
  flush: Effect.void,
  commit: () => Effect.void,
}

export const remoteOf = Effect.fnUntraced(function* (name: string, configured: string, { oauth }: ServerSettings) {
  const http = yield* Http
  const config = yield* ConfigGeneration
  const url = yield* filledIn(configured)
  const open: Http["Type"]["open"] = (request) =>
    Effect.flatMap(config.current(), (generation) =>
      withCaller(http.open(request), {
        owner: "host",
        audience: "public",
        approvals: "unattended",
        log: noLog,
        generation,
      }),
    )
  const client_secret = oauth?.client_secret && (yield* filledIn(oauth.client_secret))
  const limits = { configured: url, service: `mcp.${name}`, timeoutMs: Infinity, maxBytes: maxResponseBytes }
  return { name, url, oauth: { ...oauth, client_secret }, fetch: asFetch(open, limits) } satisfies Remote
})

/** It covers the address, so that a token never goes to another server that takes over the name. */
export const signInName = ({ name, url }: Remote): string =>
  `MCP_OAUTH_${name.replaceAll("-", "_")}_${digest(url).slice(0, 12)}`

export const keyringOf = Effect.fnUntraced(function* (remote: Remote, folder: string | undefined) {
  const secrets = yield* Secrets
  const { hide } = yield* Redactor
  const { withPermits } = yield* Effect.makeSemaphore(1)
  const name = signInName(remote)
  const read = (): SignIn => {
    const stored = secrets.find(name)
    const signIn: SignIn = stored ? JSON.parse(Redacted.value(stored)) : {}
    for (const token of [signIn.tokens?.access_token, signIn.tokens?.refresh_token]) if (token) hide(token)
    return signIn
  }
  const lockOut = (path: string) =>
    Effect.acquireRelease(
      Effect.try(() => lockFile(path, { timeout: 0 })).pipe(
        Effect.tapError(() => Effect.sleep(50)),
        Effect.retry({ times: 600 }),
      ),
      (lock) => Effect.sync(() => lock.close()),
    )
  const locked = folder === undefined ? Effect.void : lockOut(join(folder, `${remote.name}.lock`))
  return {
    read,
    save: (changes) => Effect.runPromise(secrets.set(name, Redacted.make(JSON.stringify({ ...read(), ...changes })))),
    alone: (action) =>
      Effect.zipRight(locked, Effect.promise(action)).pipe(Effect.scoped, withPermits(1), Effect.runPromise),
  } satisfies Keyring
})
