import { expect, it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import MailComposer from "nodemailer/lib/mail-composer/index.js"
import * as LiveMail from "../../layers/channels/Mail.ts"
import { Mail, type MailQuery } from "../../services/Mail.ts"
import { asCaller, mockMail, mockSecrets } from "../../src/testing.ts"
import { contract } from "../support/contract.ts"
import { auth, dovecot } from "../support/dovecot.ts"

const mail = (uid: number, from: string, subject: string, attachments: ReadonlyArray<string> = []) => ({
  uid,
  from,
  subject,
  attachments,
  to: auth.user,
  date: `2026-03-0${uid}T12:00:00.000Z`,
  text: `Text ${uid}\n`,
})
const invoice = mail(2, "Bob <bob@b.test>", 'Invoice "Zürich"', ["bill.csv"])
const inbox = [
  { ...mail(1, "Ada <ada@a.test>", "Lunch"), isSeen: true },
  { ...invoice, isSeen: false },
  { ...mail(3, "Ada <ada@a.test>", "Re: invoice"), isSeen: false },
]

const filledServer = async () => {
  const { port, session } = await dovecot()
  for (const { isSeen, attachments, uid: _, ...fields } of inbox) {
    const files = attachments.map((filename) => ({ filename, content: "a,b" }))
    const source = await new MailComposer({ ...fields, date: new Date(fields.date), attachments: files })
      .compile()
      .build()
    await session((client) => client.append("INBOX", source, isSeen ? ["\\Seen"] : [], new Date(fields.date)))
  }
  const address = `://127.0.0.1:${port}`
  return {
    channels: { email: { address: auth.user, password: auth.pass, imap: `imap${address}`, smtp: `smtp${address}` } },
  }
}

const live = () =>
  Layer.effect(
    Mail,
    Effect.zipWith(Mail, Effect.promise(filledServer), (service, config) =>
      Mail.of({
        search: (query) => asCaller(service.search(query), { config }),
        read: (folder, uid) => asCaller(service.read(folder, uid), { config }),
      }),
    ),
  ).pipe(Layer.provide(LiveMail.layer), Layer.provide(mockSecrets().layer))

const search = (query: Partial<MailQuery>) =>
  Effect.flatMap(Mail, (service) => service.search({ folder: "INBOX", isUnseen: false, limit: 10, ...query }))
const uids = (query: Partial<MailQuery>) => Effect.map(search(query), (found) => found.map(({ uid }) => uid))

contract("Mail", { live, mock: () => mockMail({ INBOX: inbox }).layer }, (layer) => {
  it.live("finds the latest first, by sender, subject and day", () =>
    Effect.gen(function* () {
      expect(yield* uids({ folder: "inbox", limit: 2 })).toEqual([3, 2])
      expect(yield* uids({ from: "ADA" })).toEqual([3, 1])
      expect(yield* uids({ from: "ada", subject: "Invoice" })).toEqual([3])
      expect(yield* uids({ subject: "nothing" })).toEqual([])
      expect(yield* uids({ since: new Date("2026-03-02"), before: new Date("2026-03-03") })).toEqual([2])
      const { uid, from, subject, date } = invoice
      expect(yield* search({ subject: '"zürich"' })).toEqual([{ uid, from, subject, date }])
    }).pipe(Effect.provide(layer())),
  )

  it.live("reads a mail and leaves it unread, and names what is not there", () =>
    Effect.gen(function* () {
      const { read } = yield* Mail
      expect(yield* read("INBOX", 2)).toEqual(invoice)
      expect(yield* uids({ isUnseen: true })).toEqual([3, 2])
      expect((yield* Effect.flip(read("INBOX", 9))).message).toContain("UID 9")
      expect((yield* Effect.flip(search({ folder: "Nope" }))).message).toContain("Nope")
    }).pipe(Effect.provide(layer())),
  )
})
