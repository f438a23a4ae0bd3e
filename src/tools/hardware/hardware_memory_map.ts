import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { Probe } from "../../../services/Probe.ts"
import * as Tool from "../../tool/Tool.ts"
import { board, boardOf, gates, hex } from "./boards.ts"

export default Tool.make({
  name: "hardware_memory_map",
  description: "The flash and RAM address ranges of a connected microcontroller board.",
  input: Schema.Struct({ board }),
  needs: [AgentConfig, Probe],
  gates,
  run: (input) =>
    Effect.gen(function* () {
      const chosen = yield* boardOf(input.board)
      const regions = chosen.memory.length > 0 ? chosen.memory : (yield* (yield* Probe).describe(chosen)).regions
      if (regions.length === 0) {
        return yield* Tool.fail(`The GDB server gives no memory map. Set hardware.boards.${chosen.name}.memory.`)
      }
      const lines = regions.map(
        ({ name, start, length }) => `${name}: ${hex(start)}-${hex(start + length - 1)}, ${length} bytes`,
      )
      return { output: lines.join("\n"), data: { regions } }
    }),
})
