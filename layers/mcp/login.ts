import { auth, type OAuthClientProvider } from "@modelcontextprotocol/client"
import * as Effect from "effect/Effect"
import { randomUUID } from "node:crypto"
import { on, once } from "node:events"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import { messageOf } from "../../services/causes.ts"
import { McpError } from "../../services/Mcp.ts"
import { authOptions, providerFor } from "./oauth.ts"
import { type Keyring, type Remote, type SignIn } from "./remote.ts"

const signIn = async (remote: Remote, keyring: Keyring, show: (url: string) => void, signal: AbortSignal) => {
  const server = createServer()
  const visits = on(server, "request", { signal })
  await once(server.listen({ port: remote.oauth.port ?? 0, host: "127.0.0.1", signal }), "listening")
  try {
    const address = server.address()
    const redirectUrl = `http://127.0.0.1:${typeof address === "object" ? address?.port : ""}/callback`
    const state = randomUUID()
    // The sign-in that is stored stays whole until the new one has its tokens.
    let draft: SignIn = {}
    const scratch = { read: () => draft, save: async (changes: SignIn) => void (draft = { ...draft, ...changes }) }
    const provider: OAuthClientProvider = {
      ...providerFor(remote, scratch, redirectUrl),
      state: () => state,
      redirectToAuthorization: (url) => show(url.href),
      invalidateCredentials: () => {},
    }
    const options = authOptions(remote, keyring.read())
    if ((await auth(provider, options)) === "REDIRECT") {
      for await (const visit of visits) {
        const [request, response]: [IncomingMessage, ServerResponse] = [visit[0], visit[1]]
        const query = URL.parse(request.url ?? "", redirectUrl)?.searchParams
        const isOurs = query?.get("state") === state
        response.writeHead(isOurs ? 200 : 404, { "content-type": "text/plain", connection: "close" })
        response.end(isOurs ? "You can close this page and return to Chela." : "")
        if (!query || !isOurs) continue
        const [authorizationCode, iss] = [query.get("code"), query.get("iss")]
        if (authorizationCode === null) throw new Error(`It was refused: ${query.get("error") ?? "no reason given"}`)
        await auth(provider, { ...options, authorizationCode, ...(iss !== null && { iss }) })
        break
      }
    }
    await keyring.alone(() => keyring.save(draft))
  } finally {
    server.close()
  }
}

/** The authorization code flow with PKCE, returning to a port on loopback. */
export const login = (remote: Remote, keyring: Keyring, show: (url: string) => void): Effect.Effect<void, McpError> =>
  Effect.tryPromise({
    try: (signal) => signIn(remote, keyring, show, signal),
    catch: (cause) => new McpError({ message: `The sign-in to ${remote.name} failed. ${messageOf(cause)}` }),
  }).pipe(
    Effect.timeoutFail({
      duration: "10 minutes",
      onTimeout: () => new McpError({ message: "Nobody signed in within ten minutes." }),
    }),
  )
