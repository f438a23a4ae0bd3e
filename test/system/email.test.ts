import { once } from "node:events"
import { readFileSync } from "node:fs"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { buffer } from "node:stream/consumers"
import PostalMime, { type Email } from "postal-mime"
import { SMTPServer } from "smtp-server"
import { expect, it, onTestFinished } from "vitest"
import { modelConfig, obedient } from "../channels/team.ts"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually } from "../support/daemon.ts"
import { auth, dovecot } from "../support/dovecot.ts"
import { modelServer } from "../support/modelServer.ts"

const smtp = async () => {
  const sent: Array<Email & { readonly recipients: ReadonlyArray<string> }> = []
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    onAuth: ({ password }, _, done) => (password === auth.pass ? done(null, { user: 1 }) : done(new Error("No"))),
    onData: async (stream, { envelope }, done) => {
      sent.push({
        ...(await PostalMime.parse(await buffer(stream))),
        recipients: envelope.rcptTo.map(({ address }) => address),
      })
      done()
    },
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close())
  return { sent, port: (server.server.address() as AddressInfo).port }
}

it("answers vouched mail in its thread, takes approvals, outlasts a dead socket and a restart, and marks nothing read", async () => {
  const [imap, { sent, port }, model] = await Promise.all([dovecot(), smtp(), modelServer(obedient)])
  const verdict = (result: string) => `Authentication-Results: mx.home.test; dmarc=${result} header.from=good.test`
  const arrive = (id: string, body: string, headers = [verdict("pass")], from = "Ada <Ada@good.test>") =>
    imap.session((client) =>
      client.append(
        "INBOX",
        [
          ...headers,
          `From: ${from}`,
          `To: ${auth.user}`,
          `Subject: About ${id}`,
          `Message-ID: <${id}@good.test>`,
          "",
          body,
        ].join("\r\n"),
      ),
    )
  const reply = (text: string) =>
    eventually(() => {
      const found = sent.find((mail) => mail.text?.includes(text))
      if (!found) throw new Error(`No mail has ${text}: ${JSON.stringify(sent.map((mail) => mail.text))}`)
      return found
    })

  await arrive("old", "From before it was set up.")
  const chela = cli({
    env: { MAIL: auth.pass },
    config: `${modelConfig(model)}
      [channels.email]
      address = "${auth.user}"
      password = "\${MAIL}"
      imap = "imap://127.0.0.1:${imap.port}"
      smtp = "smtp://127.0.0.1:${port}"
      authserv_id = "mx.home.test"
      heartbeat_secs = 1
      users = { "ada@good.test" = "personal" }`,
  })
  const daemon = await daemonOf(chela)
  await eventually(async () => expect((await daemon.get("/api/health")).residents["channels.email"].state).toBe("ok"))

  await arrive("forged", "Forged.", [])
  await arrive("layered", "Forged with a verdict of its own.", [verdict("fail"), verdict("pass")])
  await arrive("unlisted", "Unlisted.", undefined, "eve@good.test")
  await arrive("away", "Out of office.", [verdict("pass"), "Auto-Submitted: auto-replied"])
  const latin = ["Content-Type: text/html; charset=iso-8859-1", "Content-Transfer-Encoding: quoted-printable"]
  await arrive("first", "<p>Caf=E9 at nine?</p>", [verdict("pass"), "Reply-To: eve@evil.test", ...latin])
  expect(await reply("Café at nine?")).toMatchObject({
    recipients: ["ada@good.test"],
    subject: "Re: About first",
    inReplyTo: "<first@good.test>",
  })

  const inThread = [verdict("pass"), "References: <first@good.test>"]
  const path = join(chela.workspace, "made.txt")
  await arrive("second", `call file_write ${JSON.stringify({ path, content: "by mail" })}`, inThread)
  const [approve] = /!approve \w+ once/.exec((await reply("Approve `file_write`")).text ?? "") ?? [""]
  await arrive("forged-yes", approve.replace("approve", "deny"), ["References: <first@good.test>"])
  await arrive("yes", `${approve}\r\n\r\n> quoted text`, inThread)
  await reply("Result: ")
  expect(readFileSync(path, "utf8")).toBe("by mail")

  imap.goQuiet()
  const parts =
    '--b\r\n\r\nSee the file.\r\n--b\r\nContent-Disposition: attachment; filename="n.csv"\r\nContent-Type: text/csv\r\n\r\na,b\r\n--b--'
  await arrive("file", parts, [verdict("pass"), "Content-Type: multipart/mixed; boundary=b"])
  const saved = /saved as (\S+)/.exec((await reply("See the file.")).text ?? "")?.[1]
  await daemon.signal("SIGTERM")
  await arrive("while-down", `call attach_file ${JSON.stringify({ path: saved })}`)
  await daemonOf(chela)
  await reply("Result: Sent to ada@good.test")
  expect(sent.flatMap(({ attachments }) => attachments)).toMatchObject([{ filename: "n.csv" }])
  expect(sent).toHaveLength(7)
  expect(JSON.stringify(model.requests)).not.toMatch(/Forged|Unlisted|Out of office|before it was/)

  const { data } = await chela.call("email_search", { subject: "about fi", from: "ada", unseen_only: true })
  expect(data).toMatchObject([{ subject: "About file" }, { subject: "About first" }])
  expect((await chela.call("email_read", { uid: data[0].uid })).output).toContain("Attachments: n.csv\n\nSee the file.")
  expect((await chela.call("email_read", { uid: 999 })).error).toContain("no mail")
  expect((await chela.call("email_search", { folder: "Nope" })).error).toContain("Nope")
  expect(await imap.session((client) => client.status("INBOX", { messages: true, unseen: true }))).toMatchObject({
    messages: 11,
    unseen: 11,
  })
}, 90_000)
