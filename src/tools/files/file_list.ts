import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type FolderEntry, Workspace } from "../../../services/Workspace.ts"
import { described, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import { counted, fitting, printable, room } from "./wording.ts"

const maxEntries = 1000

const rowOf = ({ name, kind, size }: FolderEntry) =>
  printable(name) + (kind === "folder" ? "/" : `\t${size === undefined ? kind : counted(size, "byte")}`)

export default Tool.make({
  name: "file_list",
  description: "List one directory: its folders, then its files with their sizes.",
  input: Schema.Struct({
    path: Schema.optional(described(Schema.String, "Default: the workspace")),
    offset: Schema.optional(described(Whole(1), "First entry, from 1")),
  }),
  needs: [Workspace],
  readOnly: true,
  paths: ({ path }) => [{ path: path || ".", access: "read" }],
  run: ({ path, offset = 1 }) =>
    Effect.gen(function* () {
      const { entries, total } = yield* (yield* Workspace).list(path || ".", { skip: offset - 1, limit: maxEntries })
      if (offset > Math.max(total, 1)) return yield* Tool.fail(`offset is past the end: there are ${total} entries.`)
      const rows = fitting(entries.map(rowOf), yield* room)
      const next = offset + rows.length
      const more = next <= total ? `\n[Entries ${offset}-${next - 1} of ${total}. Continue with offset ${next}.]` : ""
      return {
        output: (rows.join("\n") || "[The folder is empty.]") + more,
        data: { entries: entries.slice(0, rows.length), total },
      }
    }),
})
