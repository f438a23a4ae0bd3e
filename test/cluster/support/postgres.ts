import { execFileSync } from "node:child_process"
import { randomInt } from "node:crypto"
import { once } from "node:events"
import { chownSync, mkdtempSync, readdirSync, rmSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"

const installed = "/usr/lib/postgresql"

/** Below the ports that the system hands out, so that no connection takes it while its server starts or restarts. */
export const freePort = async (): Promise<number> => {
  const port = randomInt(10_000, 32_768)
  const server = createServer().listen(port, "127.0.0.1")
  return once(server, "listening").then(() => once(server.close(), "close").then(() => port), freePort)
}

/** A server of Debian's PostgreSQL in a new folder, on a loopback port. */
export const startPostgres = async () => {
  const bin = join(installed, String(Math.max(...readdirSync(installed).map(Number))), "bin")
  const data = mkdtempSync(join(tmpdir(), "chela-postgres-"))
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined
  if (user) chownSync(data, user.uid, user.gid)
  const run = (program: string, ...args: ReadonlyArray<string>) =>
    void execFileSync(join(bin, program), ["-D", data, ...args], { ...user, cwd: data, stdio: "pipe" })
  const port = await freePort()
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c timezone=UTC -c unix_socket_directories=`
  const start = () => run("pg_ctl", "start", "-w", "-l", join(data, "log"), "-o", options)
  const crash = () => run("pg_ctl", "stop", "-w", "-m", "immediate")
  run("initdb", "--username=chela", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
  start()
  const remove = () => {
    crash()
    rmSync(data, { recursive: true })
  }
  return { url: `postgres://chela@127.0.0.1:${port}/postgres`, start, crash, remove }
}
