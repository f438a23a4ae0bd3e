import * as Effect from "effect/Effect"
import { Probe, ProbeError } from "../../services/Probe.ts"
import { mock } from "./mock.ts"

/** A chip with these bytes of RAM. */
export const mockProbe = (ram: Uint8Array = new Uint8Array(), start = 0x2000_0000) =>
  mock(Probe, {
    describe: () => Effect.succeed({ features: [], regions: [{ name: "ram", start, length: ram.length }] }),
    read: (_, address, length) =>
      address >= start && address + length <= start + ram.length
        ? Effect.succeed(ram.slice(address - start, address - start + length))
        : new ProbeError({ message: `It cannot read 0x${address.toString(16)}.` }),
  })
