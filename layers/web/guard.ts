import * as Effect from "effect/Effect"
import { isIP } from "node:net"
import { networkConfig } from "../../services/config/network.ts"
import type { Generation } from "../../services/config/Section.ts"
import { type Destinations, HttpError } from "../../services/Http.ts"
import { type AddressKind, hostOf, inRanges, judgeAddress, judgeHost, listsDomain, listsHost } from "./addresses.ts"

export type Resolve = (host: string) => Promise<ReadonlyArray<string>>

const maxUrlChars = 65_536

const refused = (message: string) => new HttpError({ reason: "refused", message })

export const parseUrl = (text: string, base?: URL): Effect.Effect<URL, HttpError> => {
  const url = text.length <= maxUrlChars ? URL.parse(text, base?.href) : null
  return url?.protocol === "https:" || url?.protocol === "http:"
    ? Effect.succeed(url)
    : new HttpError({
        reason: "invalid",
        message: `${base ? `${base.host} redirects to something that` : "That"} is not a full http:// or https:// address.`,
      })
}

export const isConfigured = (url: URL, { configured }: Destinations): boolean =>
  configured !== undefined && URL.parse(configured)?.origin === url.origin

const objection = (url: URL, kind: AddressKind, isOpened: boolean) => {
  if (kind === "metadata") return refused(`${url.host} is a cloud metadata address, which is always refused.`)
  if (kind === "public" || isOpened) return undefined
  return refused(
    `${url.host} is a private or local address, and was refused. The operator can list it in network.allow_private_hosts.`,
  )
}

const isOpened = (url: URL, destinations: Destinations, generation: Generation, address: string) => {
  const listed = networkConfig.of(generation).allow_private_hosts
  return isConfigured(url, destinations) || listsHost(listed, url) || inRanges(listed, address)
}

/** All that can be judged without a lookup, which would itself tell a name server something. */
export const vetName = (
  url: URL,
  destinations: Destinations,
  generation: Generation,
): Effect.Effect<void, HttpError> => {
  const { domains, plainHttpHosts } = destinations
  const host = hostOf(url)
  const problem = objection(url, judgeHost(host), isOpened(url, destinations, generation, host))
  if (problem) return problem
  if (domains && listsDomain(domains.blocked_domains ?? [], url)) return refused(`${host} is in blocked_domains.`)
  if (domains && !listsDomain(domains.allowed_domains, url)) return refused(`${host} is not in allowed_domains.`)
  return url.protocol === "http:" && plainHttpHosts && !listsHost(plainHttpHosts, url)
    ? refused(`Plain HTTP to ${host} is refused. Use https://, or have the operator add the host to http_allow_list.`)
    : Effect.void
}

/** Looks the host up once. The connection must go to these addresses, since a second lookup could answer otherwise. */
export const vetAddresses = Effect.fnUntraced(function* (
  url: URL,
  destinations: Destinations,
  generation: Generation,
  resolve: Resolve,
) {
  const host = hostOf(url)
  const addresses = isIP(host)
    ? [host]
    : yield* Effect.orElseSucceed(
        Effect.tryPromise(() => resolve(url.hostname)),
        () => [],
      )
  if (addresses.length === 0) {
    return yield* new HttpError({ reason: "unreachable", message: `No address was found for ${host}. Check the name.` })
  }
  for (const address of addresses) {
    const problem = objection(url, judgeAddress(address), isOpened(url, destinations, generation, address))
    if (problem) return yield* problem
  }
  return addresses
})
