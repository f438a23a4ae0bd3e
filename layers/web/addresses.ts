import ipaddr from "ipaddr.js"

export type AddressKind = "public" | "private" | "metadata"

/** Where clouds hand out a machine's credentials. */
const metadataRanges = [
  "169.254.169.0/24",
  "169.254.170.0/24",
  "169.254.0.23/32",
  "169.254.42.42/32",
  "100.100.100.200/32",
  "168.63.129.16/32",
  "192.0.0.192/32",
  "fd00:ec2::/32",
  "fd00:42::42/128",
  "fd00:c1::a9fe:a9fe/128",
  "fd20:ce::254/128",
  "fe80::a9fe:a9fe/128",
].map((range) => ipaddr.parseCIDR(range))

const metadataName = /^(metadata|metadata\.google\.internal|metadata\.goog|instance-data(\..+\.internal)?)$/

/** IPv6 ranges that stand for an IPv4 address, and the byte at which it starts. */
const carriers = (
  [
    ["::ffff:0:0/96", 12],
    ["::ffff:0:0:0/96", 12],
    ["::/96", 12],
    ["64:ff9b::/96", 12],
    ["2002::/16", 2],
  ] as const
).map(([range, start]) => ({ range: ipaddr.parseCIDR(range), start }))

const globalUnicast = ipaddr.parseCIDR("2000::/3")

type Address = ipaddr.IPv4 | ipaddr.IPv6

const isIn = (address: Address, range: [Address, number]) => address.kind() === range[0].kind() && address.match(range)

const unwrapped = (address: Address): Address => {
  const carrier = carriers.find(({ range }) => isIn(address, range))
  return carrier ? ipaddr.fromByteArray(address.toByteArray().slice(carrier.start, carrier.start + 4)) : address
}

/** What an IP address is, in any spelling. Whatever is not plainly on the public internet is private. */
export const judgeAddress = (text: string): AddressKind => {
  if (!ipaddr.isValid(text)) return "private"
  const address = unwrapped(ipaddr.parse(text))
  if (metadataRanges.some((range) => isIn(address, range))) return "metadata"
  const isGlobal = address.range() === "unicast" && (address.kind() === "ipv4" || isIn(address, globalUnicast))
  return isGlobal ? "public" : "private"
}

/** What a host is before any lookup. A name that is public so far must still have its addresses judged. */
export const judgeHost = (host: string): AddressKind => {
  if (ipaddr.isValid(host)) return judgeAddress(host)
  if (metadataName.test(host)) return "metadata"
  return /(^|\.)localhost$/.test(host) ? "private" : "public"
}

export const isLoopback = (host: string): boolean =>
  ipaddr.isValid(host) ? ipaddr.process(host).range() === "loopback" : /(^|\.)localhost$/.test(host)

/** Without an IPv6 address's brackets or a name's final dots. */
export const hostOf = (url: URL): string => url.hostname.replaceAll(/^\[|\]$|(?<!\.)\.+$/g, "")

export const inRanges = (entries: ReadonlyArray<string>, address: string): boolean =>
  ipaddr.isValid(address) &&
  entries.some((entry) => ipaddr.isValidCIDR(entry) && isIn(ipaddr.process(address), ipaddr.parseCIDR(entry)))

const names = (entry: string, url: URL, withSubdomains: boolean) => {
  if (entry === "*") return true
  if (ipaddr.isValidCIDR(entry)) return inRanges([entry], hostOf(url))
  const [, wildcard, rest = ""] = /^(?:\w+:\/\/)?(\*?\.)?([^/]*)/.exec(entry) ?? []
  const spelled = `${url.protocol}//${ipaddr.IPv6.isValid(rest) ? `[${rest}]` : rest}`
  const listed = URL.parse(spelled)
  if (listed === null) return false
  if (/:\d+$/.test(spelled) && listed.port !== url.port) return false
  const covers = withSubdomains || wildcard !== undefined
  return hostOf(url) === hostOf(listed) || (covers && hostOf(url).endsWith(`.${hostOf(listed)}`))
}

/** Whether a list from the config names this host. An entry may be in any case or script, or a pasted address. */
export const listsHost = (entries: ReadonlyArray<string>, url: URL): boolean =>
  entries.some((entry) => names(entry.trim(), url, false))

/** Likewise, where a name also covers its subdomains. */
export const listsDomain = (entries: ReadonlyArray<string>, url: URL): boolean =>
  entries.some((entry) => names(entry.trim(), url, true))
