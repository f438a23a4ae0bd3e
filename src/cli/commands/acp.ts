import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as ConfigFile from "../../../layers/config/file.ts"
import { Redactor } from "../../../services/Redactor.ts"
import { runtime } from "../../app.ts"
import { otherCatalogs } from "../../catalogs/sets.ts"
import { editorServices, type Tab } from "../../protocols/acp/editor.ts"
import { serveEditor } from "../../protocols/acp/server.ts"
import type { Needing } from "../../tool/Tool.ts"
import { builtins } from "../../tools/manifest.gen.ts"
import { command } from "../command.ts"
import { homeDirectory } from "../home.ts"
import { caller, model } from "../options.ts"
import { maskNotes } from "../output.ts"

const ungated = <R>(tool: Needing<R>): Needing<R> => {
  const spec = { ...tool.spec, gates: [] }
  return { spec, bind: (services) => ({ ...tool.bind(services), spec }) }
}

const { workspace: _, ...whom } = caller

export default command(
  "Serve an editor over the Agent Client Protocol, on stdio",
  { ...whom, model: model.model, baseUrl: model.baseUrl },
  ({ yes, ...flags }) => {
    const home = homeDirectory()
    const tabs = new Map<string, Tab>()
    const tools = [...Object.values({ ...builtins, deliver_file: ungated(builtins.deliver_file) }), ...otherCatalogs]
    return Effect.map(Redactor, ({ redact }) => maskNotes(redact)).pipe(
      Effect.zipRight(serveEditor(tabs, { ...flags, approvals: yes ? "yes" : "ask" })),
      Effect.scoped,
      Effect.provide(Layer.provide(runtime({ home, tools }), [ConfigFile.layer(home), editorServices(tabs)])),
    )
  },
)
