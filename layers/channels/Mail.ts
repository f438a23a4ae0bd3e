import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ImapFlow } from "imapflow"
import { currentCaller } from "../../services/Caller.ts"
import { Mail, MailError, noSuchMail } from "../../services/Mail.ts"
import { Secrets } from "../../services/Secrets.ts"
import { revealed, settingsOf } from "./clients.ts"
import { inFolder, mailAt } from "./platforms/imap.ts"

const written = (
  people: ReadonlyArray<{ readonly name?: string | undefined; readonly address?: string | undefined }> = [],
) => people.map(({ name, address = "" }) => (name ? `${name} <${address}>` : address)).join(", ")

/** The client's own message is "Command failed", with the server's words beside it. */
const explain = (error: unknown) =>
  error instanceof Error ? String("responseText" in error ? error.responseText : error.message) : String(error)

const make = Effect.map(Secrets, (secrets) => {
  const open = <A>(folder: string, use: (client: ImapFlow) => Promise<A>) =>
    currentCaller.pipe(
      Effect.flatMap(({ generation }) => settingsOf(generation, "email")),
      Effect.flatMap((settings) => revealed(settings, secrets)),
      Effect.flatMap((settings) =>
        Effect.tryPromise({
          try: () => inFolder(settings, folder, use),
          catch: (error) => new MailError({ message: `IMAP: ${explain(error)}` }),
        }),
      ),
      Effect.mapError(({ message }) => new MailError({ message })),
    )

  return Mail.of({
    search: ({ folder, from, subject, since, before, isUnseen, limit }) =>
      open(folder, async (client) => {
        const criteria = {
          all: true,
          ...(from && { from }),
          ...(subject && { subject }),
          ...(since && { since }),
          ...(before && { before }),
          ...(isUnseen && { seen: false }),
        }
        const uids = await client.search(criteria, { uid: true })
        if (!uids) throw new Error("The server refused the search.")
        const latest = uids.toSorted((a, b) => b - a).slice(0, limit)
        const found = latest.length === 0 ? [] : await client.fetchAll(latest, { envelope: true }, { uid: true })
        return found
          .map(({ uid, envelope }) => ({
            uid,
            from: written(envelope?.from),
            subject: envelope?.subject ?? "",
            date: new Date(envelope?.date ?? "").toJSON() ?? "",
          }))
          .toSorted((a, b) => b.uid - a.uid)
      }),
    read: Effect.fnUntraced(function* (folder, uid) {
      const mail = yield* open(folder, (client) => mailAt(client, uid))
      if (!mail) return yield* noSuchMail(folder, uid)
      const { from, to, subject = "", date = "", body: text } = mail
      const attachments = mail.attachments.map(({ filename }) => filename ?? "(unnamed)")
      return { uid, from: written(from && [from]), to: written(to), subject, date, text, attachments }
    }),
  })
})

export const layer: Layer.Layer<Mail, never, Secrets> = Layer.effect(Mail, make)
