import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { onTestFinished } from "vitest"
import { Agent, builtins, Chela, Redactor } from "../../src/index.ts"
import { folder } from "../support/folders.ts"

/** The file tools on a real folder, through the whole pipeline. `home` is relative to that folder. */
export const project = (files: Parameters<typeof folder>[0], home?: string) => {
  const workspace = folder(files)
  const at = (path: string) => join(workspace, path)
  const { file_read, file_write, file_edit, file_list, glob_search, content_search } = builtins
  const tools = [file_read, file_write, file_edit, file_list, glob_search, content_search]
  const runtime = ManagedRuntime.make(Chela.runtime({ workspace, tools, home: home && at(home) }))
  onTestFinished(() => runtime.dispose())
  const call = (name: string, input: object) => runtime.runPromise(Agent.callTool(name, input))
  return {
    at,
    call,
    bytes: (path: string) => readFileSync(at(path)),
    text: (path: string) => readFileSync(at(path), "utf8"),
    read: async (path: string, range: object = {}) => (await call("file_read", { path, ...range })).output,
    edit: (path: string, old_string: string, new_string: string, replace_all = false) =>
      call("file_edit", { path, old_string, new_string, replace_all }),
    hide: (secret: string) => runtime.runPromise(Effect.map(Redactor, ({ hide }) => hide(secret))),
  }
}
