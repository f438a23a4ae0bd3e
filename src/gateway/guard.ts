import { isSameSecret } from "../../layers/digest.ts"

export interface Door {
  readonly token: string
  /** Without ports. */
  readonly hosts: ReadonlyArray<string>
  readonly open: ReadonlyArray<RegExp>
}

export interface Refusal {
  readonly status: number
  readonly _tag: string
  readonly message: string
}

const loopback = ["localhost", "127.0.0.1", "[::1]"]

/** The router reads `//`, `..`, `;` and escapes in its own way, so only a path with one reading can be open. */
const isPlain = (path: string) => /^(\/[\w~-][\w.~-]*|\/\.well-known)*\/?$/.test(path)

/** Why a request may not come in, if so. Host and Origin are checked so that no web page can reach the gateway. */
export const refusalOf = (
  { token, hosts, open }: Door,
  url: string,
  { host = "", origin, authorization = "" }: Readonly<Record<string, string | undefined>>,
): Refusal | undefined => {
  const known = new Set([...loopback, ...hosts.map((each) => each.toLowerCase())])
  if (!known.has(host.toLowerCase().replace(/:\d+$/, ""))) {
    return { status: 403, _tag: "Forbidden", message: "This Host is not in daemon.allowed_hosts." }
  }
  if (origin !== undefined && origin.replace(/^https?:\/\//, "").toLowerCase() !== host.toLowerCase()) {
    return { status: 403, _tag: "Forbidden", message: "Requests from another origin are refused." }
  }
  const [path = ""] = url.split("?", 1)
  if (isPlain(path) && open.some((pattern) => pattern.test(path))) return undefined
  if (isSameSecret(/^Bearer +(.*)$/i.exec(authorization)?.[1] ?? "", token)) return undefined
  return { status: 401, _tag: "Unauthorized", message: 'Send "Authorization: Bearer TOKEN". See "chela daemon token".' }
}
