import { spawn } from "node:child_process"
import { once } from "node:events"
import { expect, it, onTestFinished } from "vitest"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"

/** A vector table, then Thumb code that counts for ever in the first word of RAM. */
const firmware = Buffer.from("00100020" + "09000000" + "0120" + "4007" + "0131" + "0160" + "fce7", "hex")

it("reads an emulated STM32, and leaves it running", async () => {
  const options = "-M netduinoplus2 -display none -serial null -monitor stdio -gdb tcp:127.0.0.1:0 -kernel".split(" ")
  const qemu = spawn("qemu-system-arm", [...options, `${folder({ firmware })}/firmware`])
  onTestFinished(() => void qemu.kill())
  let monitor = ""
  qemu.stdout.on("data", (chunk) => (monitor += chunk))
  qemu.stdin.write("info chardev\n")
  const port = () => /tcp:127\.0\.0\.1:(\d+)/.exec(monitor)?.[1]
  await expect.poll(port, { timeout: 20_000 }).toBeDefined()

  const memory = '[{ name = "flash", start = 0x08000000, length = 0x100000 }]'
  const { call } = cli({
    config: `[hardware.boards]\nplain = { port = ${port()} }\nmapped = { port = ${port()}, memory = ${memory} }`,
  })
  const read = (address: string) => call("hardware_memory_read", { address, length: 8 }, "--yes")
  expect((await call("hardware_board_info", {})).output).toContain("Cortex-M4")
  expect((await read("0x08000000")).output).toBe("0x08000000  00 10 00 20 09 00 00 00")
  expect((await read("0x30000000")).error).toContain("cannot read 0x30000000")
  expect((await read("0x20000000")).output).not.toBe((await read("0x20000000")).output)
  expect((await call("hardware_memory_map", { board: "mapped" })).output).toContain("flash: 0x08000000-0x080fffff")
  expect((await call("hardware_memory_map", {})).error).toContain("gives no memory map")
  expect((await call("hardware_board_info", { board: "x" })).error).toContain("There is: plain, mapped")
  qemu.kill()
  await once(qemu, "exit")
  expect((await call("hardware_board_info", {})).error).toContain("ECONNREFUSED")
}, 90_000)
