import {
  auth,
  type AuthProvider,
  computeScopeUnion,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
} from "@modelcontextprotocol/client"
import { McpError } from "../../services/Mcp.ts"
import type { Fetch } from "../web/asFetch.ts"
import { type Keyring, type Remote, type SignIn } from "./remote.ts"

const mustSignIn = ({ name }: Remote) => new McpError({ message: `It needs a sign-in. Run: chela mcp login ${name}` })

export const providerFor = (
  remote: Remote,
  { read, save }: Pick<Keyring, "read" | "save">,
  redirectUrl: string,
): OAuthClientProvider => {
  const { client_id, client_secret, client_metadata_url, grant } = remote.oauth
  const isMachine = grant === "client_credentials"
  const refuse = () => Promise.reject(mustSignIn(remote))
  let verifier = ""
  let discovered: OAuthDiscoveryState | undefined
  return {
    redirectUrl: isMachine ? undefined : redirectUrl,
    clientMetadata: {
      client_name: "Chela",
      redirect_uris: [redirectUrl],
      grant_types: isMachine ? [grant] : ["authorization_code", "refresh_token"],
    },
    ...(client_metadata_url !== undefined && { clientMetadataUrl: client_metadata_url }),
    ...(isMachine && {
      prepareTokenRequest: (scope) => new URLSearchParams({ grant_type: grant, ...(scope && { scope }) }),
    }),
    sdkLogger: {},
    clientInformation: () =>
      client_id === undefined
        ? read().client
        : { ...read().client, client_id, ...(client_secret && { client_secret }) },
    saveClientInformation: (client) => save({ client }),
    tokens: () => read().tokens,
    saveTokens: (tokens) => save({ tokens }),
    saveCodeVerifier: (value) => void (verifier = value),
    codeVerifier: () => verifier,
    saveDiscoveryState: (state) => void (discovered = state),
    discoveryState: () => discovered,
    redirectToAuthorization: refuse,
    // The SDK would erase a token that was refused, though the refusal may be passing.
    invalidateCredentials: refuse,
  }
}

export const authOptions = (remote: Remote, { scope, metadataUrl }: SignIn) => {
  const wanted = remote.oauth.scope ?? scope
  return {
    serverUrl: remote.url,
    fetchFn: remote.fetch,
    ...(wanted !== undefined && { scope: wanted }),
    ...(metadataUrl !== undefined && { resourceMetadataUrl: new URL(metadataUrl) }),
  }
}

/** Sends the stored token, and renews it once however many calls find that it has expired. */
export const signedIn = (remote: Remote, keyring: Keyring): { authProvider: AuthProvider; fetch: Fetch } => {
  const refusedTokens = new WeakMap<Response, string | null>()
  const token = () => keyring.read().tokens?.access_token

  const noteChallenge = (response: Response) => {
    const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response)
    const known = keyring.read()
    return keyring.save({
      scope: computeScopeUnion(known.scope, known.tokens?.scope, scope),
      metadataUrl: resourceMetadataUrl?.href ?? known.metadataUrl,
    })
  }

  const renew = async (response: Response) => {
    if (token() !== undefined && refusedTokens.get(response) !== `Bearer ${token()}`) return
    await noteChallenge(response)
    if (remote.oauth.grant !== "client_credentials" && !keyring.read().tokens?.refresh_token) throw mustSignIn(remote)
    await auth(providerFor(remote, keyring, "http://127.0.0.1/callback"), authOptions(remote, keyring.read()))
  }

  return {
    authProvider: {
      token: async () => token(),
      onUnauthorized: ({ response }) => keyring.alone(() => renew(response)),
    },
    fetch: async (url, init) => {
      const response = await remote.fetch(url, init)
      if (response.status === 401) refusedTokens.set(response, new Headers(init?.headers).get("authorization"))
      if (response.status !== 403 || extractWWWAuthenticateParams(response).error !== "insufficient_scope") {
        return response
      }
      await response.body?.cancel()
      await keyring.alone(() => noteChallenge(response))
      throw mustSignIn(remote)
    },
  }
}
