import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { spawn } from "node:child_process"
import { type ComputerUseHost, Desktop, DesktopError } from "../../services/Desktop.ts"
import { findProgram } from "../Installed.ts"
import { inherited, passedThrough } from "../programs/environment.ts"
import { linuxHost } from "./linux.ts"
import { macHost } from "./macos.ts"
import { programsIn } from "./programs.ts"

const session =
  "DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR XDG_CURRENT_DESKTOP XDG_DATA_DIRS DBUS_SESSION_BUS_ADDRESS BROWSER"
const startMs = 2000

const environment = () => ({ ...inherited(false), ...passedThrough(session.split(" ")) })

/** The host for the display that this process was started on. */
export const localHost: Effect.Effect<ComputerUseHost, DesktopError> = Effect.suspend(() => {
  const env = environment()
  if (process.platform === "darwin") return Effect.succeed(macHost(programsIn(env)))
  if (env["WAYLAND_DISPLAY"] || env["DISPLAY"]) {
    return Effect.succeed(linuxHost(env["WAYLAND_DISPLAY"] ? "wayland" : "x11", programsIn(env)))
  }
  return new DesktopError({ message: "There is no desktop here: neither DISPLAY nor WAYLAND_DISPLAY is set." })
})

/** An opener that starts the browser itself runs as long as the browser does, so it is waited for only briefly. */
const open = (url: URL) =>
  Effect.async<void, DesktopError>((resume) => {
    const name = process.platform === "darwin" ? "open" : "xdg-open"
    const failed = (why: string) => resume(new DesktopError({ message: `No browser was opened: ${name} ${why}.` }))
    const path = findProgram(name)
    if (path === undefined) return failed("is not installed")
    return spawn(path, [url.href], { env: environment(), stdio: "ignore", detached: true })
      .on("error", ({ message }) => failed(message))
      .on("exit", (code) => (code === 0 ? resume(Effect.void) : failed(`exited with ${code}`)))
      .unref()
  }).pipe(Effect.raceFirst(Effect.sleep(startMs)))

export const layer = Layer.succeed(Desktop, {
  host: () => localHost,
  open: (url) => Effect.zipRight(localHost, open(url)),
})
