import { once } from "node:events"
import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { stm32 } from "../support/qemu.ts"

it("reads an emulated STM32, and leaves it running", async () => {
  const { qemu, port } = await stm32()
  const memory = '[{ name = "flash", start = 0x08000000, length = 0x100000 }]'
  const { call } = cli({
    config: `[hardware.boards]\nplain = { port = ${port} }\nmapped = { port = ${port}, memory = ${memory} }`,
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
