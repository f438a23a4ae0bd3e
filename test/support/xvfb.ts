import { spawn } from "node:child_process"
import { once } from "node:events"
import { onTestFinished, vi } from "vitest"

export const start = (program: string, args: string) => {
  const child = spawn(program, args.split(" "))
  onTestFinished(() => void child.kill())
  return child
}

/** Makes a new screen of 640 by 480 this process's display, until the test ends. */
export const xvfb = async (): Promise<string> => {
  const [number] = await once(start("Xvfb", "-displayfd 1 -screen 0 640x480x24 -noreset").stdout, "data")
  const display = `:${String(number).trim()}`
  vi.stubEnv("DISPLAY", display).stubEnv("WAYLAND_DISPLAY", "")
  onTestFinished(() => void vi.unstubAllEnvs())
  return display
}
