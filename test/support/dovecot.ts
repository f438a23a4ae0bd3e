import { ImapFlow } from "imapflow"
import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { chmodSync, chownSync, mkdirSync, writeFileSync } from "node:fs"
import { type AddressInfo, connect, createServer, type Socket } from "node:net"
import { userInfo } from "node:os"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { eventually } from "./daemon.ts"
import { folder } from "./folders.ts"

export const auth = { user: "bot@home.test", pass: "mail-secret" }

/** Dovecot on a socket file, behind a relay on loopback that can go quiet. */
export const dovecot = async () => {
  const root = folder()
  const isRoot = userInfo().uid === 0
  const user = isRoot ? "nobody" : userInfo().username
  const id = (flag: string) => execFileSync("id", [flag, user]).toString().trim()
  chmodSync(root, 0o755)
  mkdirSync(join(root, "mail"))
  chownSync(join(root, "mail"), Number(id("-u")), Number(id("-g")))
  writeFileSync(
    join(root, "dovecot.conf"),
    `base_dir = ${root}/run
    state_dir = ${root}/state
    log_path = ${root}/log
    protocols = imap
    ssl = no
    disable_plaintext_auth = no
    first_valid_uid = 1
    default_login_user = ${user}
    default_internal_user = ${user}
    default_internal_group = ${id("-gn")}
    mail_location = maildir:${root}/mail
    passdb {\n driver = static\n args = password=${auth.pass}\n }
    userdb {\n driver = static\n args = uid=${id("-u")} gid=${id("-g")} home=${root}/mail\n }
    service anvil {\n chroot =\n }
    service imap-login {\n chroot =\n inet_listener imap {\n port = 0\n }\n unix_listener ${root}/imap {\n }\n }\n`,
  )
  const server = spawn("/usr/sbin/dovecot", ["-F", "-c", join(root, "dovecot.conf")], { stdio: "inherit" })
  onTestFinished(async () => {
    if (server.kill()) await once(server, "exit")
  })

  const links = new Set<readonly [Socket, Socket]>()
  const relay = createServer((near) => {
    const far = connect(join(root, "imap")).on("error", () => near.destroy())
    links.add([near, far])
    near
      .on("error", () => far.destroy())
      .pipe(far)
      .pipe(near)
  })
  await once(relay.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => {
    relay.close()
    for (const end of [...links].flat()) end.destroy()
  })
  const { port } = relay.address() as AddressInfo

  const session = async <A>(use: (client: ImapFlow) => Promise<A>) => {
    const client = new ImapFlow({ host: "127.0.0.1", port, secure: false, auth, logger: false }).on("error", () => {})
    await client.connect()
    return use(client).finally(() => client.close())
  }
  await eventually(() => session(async () => {}))
  return { port, session, goQuiet: () => links.forEach((link) => link.forEach((end) => end.unpipe().resume())) }
}
