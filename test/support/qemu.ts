import { spawn } from "node:child_process"
import { expect, onTestFinished } from "vitest"
import { folder } from "./folders.ts"

/** A vector table, then Thumb code that counts for ever in the first word of RAM. */
export const firmware = Buffer.from("00100020" + "09000000" + "0120" + "4007" + "0131" + "0160" + "fce7", "hex")

/** An emulated STM32 that runs `firmware`, with a GDB server on loopback. */
export const stm32 = async () => {
  const options = "-M netduinoplus2 -display none -serial null -monitor stdio -gdb tcp:127.0.0.1:0 -kernel".split(" ")
  const qemu = spawn("qemu-system-arm", [...options, `${folder({ firmware })}/firmware`])
  onTestFinished(() => void qemu.kill())
  let monitor = ""
  qemu.stdout.on("data", (chunk) => (monitor += chunk))
  qemu.stdin.write("info chardev\n")
  const port = () => /tcp:127\.0\.0\.1:(\d+)/.exec(monitor)?.[1]
  await expect.poll(port, { timeout: 20_000 }).toBeDefined()
  return { qemu, port: Number(port()) }
}
