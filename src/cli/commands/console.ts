import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { daemonFiles, findDaemon } from "../../../layers/daemon/address.ts"
import { command } from "../command.ts"
import { call } from "../daemon/client.ts"
import { Failed } from "../failures.ts"
import { homeDirectory } from "../home.ts"
import { flag } from "../options.ts"
import { note, print } from "../output.ts"

/** By way of a private file, since other users can read a program's arguments. */
const openInBrowser = (link: string) => {
  const page = join(daemonFiles(homeDirectory()).folder, "console.html")
  writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0; url=${link}">`, { mode: 0o600 })
  const opener = process.platform === "darwin" ? "open" : "xdg-open"
  spawn(opener, [page], { detached: true, stdio: "ignore" })
    .on("error", () => note(`There is no ${opener}, so open the link yourself.`))
    .unref()
}

export default command(
  "Open the web console, signed in",
  { printOnly: flag("print", "Only print the link, as when piped.") },
  Effect.fnUntraced(function* ({ printOnly }) {
    const daemon = findDaemon(homeDirectory())
    if (!daemon) return yield* new Failed({ message: 'The daemon serves the console. Run "chela daemon start" first.' })
    const { ticket } = yield* call<{ ticket: string }>(daemon, "POST", "/api/console/tickets", {
      workspace: process.cwd(),
    })
    const link = `${daemon.url}/console#ticket=${ticket}`
    yield* print(link)
    note("The link works once, within five minutes.")
    if (!printOnly && process.stdout.isTTY) openInBrowser(link)
  }),
)
