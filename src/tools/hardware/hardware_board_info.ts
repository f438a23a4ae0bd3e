import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { Probe } from "../../../services/Probe.ts"
import * as Tool from "../../tool/Tool.ts"
import { board, boardOf, gates } from "./boards.ts"

const cpuidAddress = 0xe000ed00

/** By the part number in a Cortex-M's CPUID register. */
const cores = new Map(
  Object.entries({
    c20: "M0",
    c60: "M0+",
    c21: "M1",
    c23: "M3",
    c24: "M4",
    c27: "M7",
    d20: "M23",
    d21: "M33",
    d22: "M55",
    d23: "M85",
  }),
)

const coreOf = (bytes: Uint8Array) => {
  const cpuid = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true).toString(16).padStart(8, "0")
  const core = cores.get(cpuid.slice(4, 7))
  return core ? `Cortex-${core} r${cpuid[2]}p${cpuid[7]}` : `CPUID 0x${cpuid}`
}

export default Tool.make({
  name: "hardware_board_info",
  description: "Identify a connected microcontroller board: its chip, core and architecture.",
  input: Schema.Struct({ board }),
  needs: [AgentConfig, Probe],
  gates,
  run: (input) =>
    Effect.gen(function* () {
      const [probe, chosen] = [yield* Probe, yield* boardOf(input.board)]
      const { features } = yield* probe.describe(chosen)
      const isCortexM = features.some((name) => name.includes("m-profile"))
      const core = isCortexM ? coreOf(yield* probe.read(chosen, cpuidAddress, 4)) : undefined
      return { data: { board: chosen.name, configuredChip: chosen.chip, core, features } }
    }),
})
