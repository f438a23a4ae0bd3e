import * as Context from "effect/Context"
import type { ToolSource } from "../../services/ToolSources.ts"

/** Keeps the tools of the home's WASM plugins in the registry. No tool needs it. */
export class Plugins extends Context.Tag("chela/Plugins")<Plugins, { readonly sync: ToolSource }>() {}
