import * as Effect from "effect/Effect"
import { once } from "node:events"
import { type AddressInfo, createServer } from "node:net"
import { expect, it, onTestFinished } from "vitest"
import * as LiveProbe from "../../layers/hardware/Probe.ts"
import { Probe } from "../../services/Probe.ts"
import { mock, mockProbe } from "../../src/testing.ts"
import boardInfo from "../../src/tools/hardware/hardware_board_info.ts"
import memoryMap from "../../src/tools/hardware/hardware_memory_map.ts"
import memoryRead from "../../src/tools/hardware/hardware_memory_read.ts"
import { bench, caller } from "./support.ts"

it("reads a server's memory map, and answers that are short or run-length encoded", async () => {
  const replies: Record<string, string> = {
    "qXfer:memory-map:read::0,400": 'l<memory-map><memory type="flash" start="0x8000000" length="0x100"/></memory-map>',
    "m20000000,3": "0* ",
    "m20000002,1": "ff",
    D: "OK",
  }
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .on("data", (data) => {
        for (const [, command = ""] of String(data).matchAll(/\$(.*?)#/g)) {
          const reply = replies[command] ?? ""
          const sum = Buffer.from(reply).reduce((total, byte) => total + byte, 0) % 256
          socket.write(`+$${reply}#${sum.toString(16).padStart(2, "0")}`)
        }
      }),
  )
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())
  const { callWith } = bench({
    config: { hardware: { boards: { a: { port: (server.address() as AddressInfo).port } } } },
  })
  expect((await callWith(LiveProbe.layer, memoryMap, {})).output).toBe("flash: 0x08000000-0x080000ff, 256 bytes")
  expect((await callWith(LiveProbe.layer, memoryRead, { length: 3 })).output).toBe("0x20000000  00 00 ff")
})

it("asks before it reads a peripheral", async () => {
  const probe = mockProbe(Uint8Array.of(1, 2), 0x3fff_ffff)
  const { callWith } = bench({ config: { hardware: { boards: { a: {} } } }, agrees: false })
  expect((await callWith(probe.layer, memoryRead, { address: "0x3fffffff", length: 1 })).output).toBe("0x3fffffff  01")
  expect((await callWith(probe.layer, memoryRead, { address: "0x3fffffff", length: 2 })).success).toBe(false)
  expect(probe.calls).toHaveLength(1)
})

it("names a Cortex-M's core from its CPUID, and says which boards there are", async () => {
  const probe = mock(Probe, {
    describe: () => Effect.succeed({ features: ["org.gnu.gdb.arm.m-profile"], regions: [] }),
    read: (_, address) =>
      Effect.succeed(address === 0xe000ed00 ? Uint8Array.of(0x41, 0xc2, 0x0f, 0x41) : new Uint8Array(4)),
  })
  const using = caller(probe.layer, { config: { hardware: { boards: { a: { chip: "STM32F401" } } } } })
  expect(JSON.parse(await using(boardInfo)({}))).toMatchObject({
    board: "a",
    configuredChip: "STM32F401",
    core: "Cortex-M4 r0p1",
  })
  for (const tool of [boardInfo, memoryMap, memoryRead]) {
    expect(await using(tool)({ board: "b" })).toBe("! There is no such board. There is: a.")
  }
  expect(await using(memoryMap)({})).toContain("Set hardware.boards.a.memory")
})
