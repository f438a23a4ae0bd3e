import { spawnSync } from "node:child_process"
import { randomInt } from "node:crypto"

/** A long `sleep` that can be told from any other, also from outside a PID namespace. */
export const sleeper = () => {
  const command = `sleep 300.${randomInt(2 ** 40)}`
  const isRunning = () =>
    spawnSync("ps", ["-A", "-o", "args="], { encoding: "utf8" }).stdout.split("\n").includes(command)
  return { command, isRunning }
}

export const patiently = { timeout: 30_000, interval: 25 }
