import { ImapFlow } from "imapflow"
import PostalMime, { type Email } from "postal-mime"
import type { SettingsOf } from "../../../services/config/channels.ts"
import { readable } from "../../web/readable.ts"

type Settings = SettingsOf<"email">

const maxMailBytes = 40 * 1024 * 1024

/** A password crosses no network in the clear: only a server on loopback may do without TLS. */
export const endpointOf = (address: string, ports: { readonly secure: number; readonly plain: number }) => {
  const { protocol, hostname, port } = new URL(address)
  const secure = protocol.endsWith("s:")
  return {
    host: hostname.replace(/^\[(.*)\]$/, "$1"),
    port: Number(port) || (secure ? ports.secure : ports.plain),
    secure,
    isLocal: ["localhost", "127.0.0.1", "[::1]"].includes(hostname),
  }
}

export const imapClient = ({ imap, address, login = address, password }: Settings): ImapFlow => {
  const { isLocal, ...endpoint } = endpointOf(imap, { secure: 993, plain: 143 })
  const client = new ImapFlow({
    ...endpoint,
    ...(!endpoint.secure && { doSTARTTLS: !isLocal }),
    auth: { user: login, pass: password },
    logger: false,
    autoIdleDelay: 100,
  })
  // Each failure also rejects the command that met it.
  return client.on("error", () => {})
}

/** The folder is opened read-only, so that nothing is ever marked as read. */
export const inFolder = async <A>(
  settings: Settings,
  folder: string,
  use: (client: ImapFlow) => Promise<A>,
): Promise<A> => {
  const client = imapClient(settings)
  try {
    await client.connect()
    await client.mailboxOpen(folder, { readOnly: true })
    return await use(client)
  } finally {
    client.close()
  }
}

/** Of a mail over the limit only the start is read, and its attachments are left out. */
export const mailAt = async (
  client: ImapFlow,
  uid: number,
): Promise<(Email & { readonly body: string }) | undefined> => {
  const found = await client.fetchOne(String(uid), { size: true, source: { maxLength: maxMailBytes } }, { uid: true })
  if (!found || !found.source) return undefined
  const mail = await PostalMime.parse(found.source)
  const body = mail.text ?? readable(mail.html ?? "", "about:blank").text
  return (found.size ?? 0) > maxMailBytes
    ? { ...mail, attachments: [], body: `${body}\n[The mail is over 40 MiB, so its attachments were left out.]` }
    : { ...mail, body }
}
