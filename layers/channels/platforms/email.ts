import type { ImapFlow } from "imapflow"
import { setTimeout as sleep } from "node:timers/promises"
import { createTransport } from "nodemailer"
import type { Attachment } from "postal-mime"
import type { SettingsOf } from "../../../services/config/channels.ts"
import type { Adapter, Line } from "../Adapter.ts"
import { connected, inOrder } from "./common.ts"
import { endpointOf, imapClient, inFolder, mailAt } from "./imap.ts"
import { isAutomatic, vouchedSender } from "./sender.ts"

const bytesOf = ({ content }: Attachment) =>
  typeof content === "string" ? Buffer.from(content) : new Uint8Array(content)

export const make = (settings: SettingsOf<"email">): Adapter => {
  const { address, login = address, password, folder, authserv_id, heartbeat_secs } = settings
  const { isLocal, ...endpoint } = endpointOf(settings.smtp, { secure: 465, plain: 587 })
  const transport = createTransport({
    ...endpoint,
    requireTLS: !isLocal,
    ignoreTLS: isLocal,
    auth: { user: login, pass: password },
    disableFileAccess: true,
    disableUrlAccess: true,
  })

  const hear = async (client: ImapFlow, uid: number, id: string, line: Line) => {
    const mail = await mailAt(client, uid).catch((error: unknown) => {
      // One that cannot be parsed must not hold up those behind it.
      if (!client.usable) throw error
      line.missed(error)
    })
    if (!mail || isAutomatic(mail)) return
    const user = vouchedSender(mail, authserv_id ?? "")
    if (user === undefined) return line.missed(`Mail ${uid} has no DMARC pass from ${authserv_id}, and is ignored.`)
    const { subject = "", messageId } = mail
    const [thread] = /<[^<>\s]+>/.exec(`${mail.references ?? ""} ${mail.inReplyTo ?? ""} ${messageId ?? ""}`) ?? []
    await line.hear({
      id: messageId ?? id,
      place: { channel: "email", room: user, isDirect: true, thread, subject },
      user,
      text: (thread === messageId && subject ? `Subject: ${subject}\n\n${mail.body}` : mail.body).trim(),
      mentionsBot: true,
      attachments: mail.attachments.map((each, index) => ({
        name: each.filename ?? "file",
        mediaType: each.mimeType,
        size: bytesOf(each).length,
        ref: `${uid} ${index}`,
      })),
    })
  }

  const watch = async (client: ImapFlow, line: Line, lose: (error: unknown) => void, signal: AbortSignal) => {
    client.on("close", () => lose(new Error("The IMAP connection closed.")))
    await client.connect()
    const { uidValidity, uidNext } = await client.mailboxOpen(folder, { readOnly: true })
    const mailbox = JSON.stringify([login, folder, String(uidValidity)])
    const [seenIn, seen] = (await line.cursor.get())?.split("\n") ?? []
    // What was in the folder before it was first watched is never answered.
    let last = seenIn === mailbox ? Number(seen) : uidNext - 1
    const advance = (uid: number) => line.cursor.set(`${mailbox}\n${(last = uid)}`)
    await advance(last)
    const catchUp = async () => {
      for (const uid of (await client.search({ uid: `${last + 1}:*` }, { uid: true })) || []) {
        if (uid <= last) continue
        await hear(client, uid, `${uidValidity}.${uid}`, line)
        await advance(uid)
      }
    }
    const next = inOrder(lose)
    client.on("exists", () => next(catchUp))
    line.up()
    const beat = heartbeat_secs * 1000
    while (client.usable) {
      next(catchUp)
      await sleep(beat, undefined, { signal })
      const read = client.stats().received
      void client.noop().catch(lose)
      await sleep(beat, undefined, { signal })
      if (client.stats().received === read) throw new Error("The IMAP server has stopped answering.")
    }
  }

  return {
    limit: 1_000_000,
    render: (markdown) => markdown,
    hasButtons: false,
    listen: async (line, signal) => {
      if (authserv_id === undefined) return line.down("No mail starts a turn until channels.email.authserv_id is set.")
      const client = imapClient(settings)
      return connected(
        signal,
        (lose) => watch(client, line, lose, signal),
        () => client.close(),
      )
    },
    post: async ({ room, thread, subject }, { text, file, nonce }) => {
      const messageId = `<${nonce}@${address.split("@").at(-1)}>`
      await transport.sendMail({
        from: address,
        to: { name: "", address: room },
        subject: subject ? subject.replace(/^(re: *)?/i, "Re: ") : "A message from Chela",
        text: file?.name ?? text,
        messageId,
        ...(thread !== undefined && { inReplyTo: thread, references: thread }),
        headers: { "Auto-Submitted": thread === undefined ? "auto-generated" : "auto-replied" },
        attachments: file ? [{ filename: file.name, content: file.bytes }] : [],
      })
      return messageId
    },
    download: ({ ref }) =>
      inFolder(settings, folder, async (client) => {
        const [uid = 0, index = 0] = ref.split(" ").map(Number)
        const found = (await mailAt(client, uid))?.attachments[index]
        if (!found) throw new Error("The mail is gone.")
        return bytesOf(found)
      }),
    judge: (error) => {
      const code = error instanceof Error && "responseCode" in error ? Number(error.responseCode) : 0
      // 530 to 538 are about signing in, which the operator can mend.
      return { isFinal: code >= 500 && (code < 530 || code > 538) }
    },
  }
}
