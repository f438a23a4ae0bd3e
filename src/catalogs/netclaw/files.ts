import * as Schema from "effect/Schema"
import { described, Text, Whole } from "../../tool/input.ts"
import * as Tool from "../../tool/Tool.ts"
import contentSearch from "../../tools/files/content_search.ts"
import fileEdit from "../../tools/files/file_edit.ts"
import fileList from "../../tools/files/file_list.ts"
import fileRead from "../../tools/files/file_read.ts"
import fileWrite from "../../tools/files/file_write.ts"
import globSearch from "../../tools/files/glob_search.ts"
import setWorkingDirectory from "../../tools/files/set_working_directory.ts"
import { withoutColumn } from "../cutLine.ts"
import { parameters } from "./parameters.ts"

const { optional } = Schema

export const file_read = Tool.view(fileRead, {
  name: "file_read",
  input: parameters({ Path: Text, StartLine: optional(Whole(1)), Limit: optional(Whole(1)) }),
  to: ({ Path, StartLine, Limit }) => ({ path: Path, offset: StartLine, limit: Limit }),
  show: ({ output }, { StartLine, Limit }) => ({
    output: withoutColumn((StartLine ?? Limit) ? output : output.replaceAll(/^\d+\t/gm, "")).replace(
      /(?<=Continue with )offset(?= \d+\.\]$)/m,
      "StartLine",
    ),
  }),
})

export const file_list = Tool.view(fileList, {
  name: "file_list",
  input: parameters({ Path: Schema.String, offset: fileList.input.fields.offset }),
  to: ({ Path, offset }) => ({ path: Path, offset }),
})

const search = {
  name: "file_search",
  description: "Find files whose name or content has a literal text, in any case.",
  input: parameters({
    Root: Schema.String,
    Query: Text,
    Mode: Schema.Literal("name", "content"),
    MaxResults: optional(Whole(1, 200)),
    MaxFiles: optional(described(Whole(1), "Ignored: every file is searched")),
    MaxContentBytes: optional(described(Whole(1), "Ignored")),
  }),
}

const inAnyCase = (text: string) =>
  text.replaceAll(/[a-z]|[^\w\s\u0080-\uffff]/gi, (char) =>
    /\w/.test(char) ? `[${char.toLowerCase()}${char.toUpperCase()}]` : `\\${char}`,
  )

export const file_search = Tool.either(
  Tool.view(contentSearch, {
    ...search,
    to: ({ Root, Query, MaxResults = 50 }) => ({
      path: Root,
      pattern: Query,
      literal: true,
      case_sensitive: false,
      max_results: MaxResults,
    }),
  }),
  Tool.view(globSearch, {
    ...search,
    to: ({ Root, Query }) => ({ path: Root, pattern: `*${inAnyCase(Query)}*` }),
    show: ({ output }, { MaxResults = 50 }) => {
      const rows = output.split("\n")
      return rows.length > MaxResults
        ? { output: [...rows.slice(0, MaxResults), "[There are more. Narrow the search.]"].join("\n") }
        : {}
    },
  }),
  Schema.is(Schema.Struct({ Mode: Schema.Literal("name") })),
)

export const file_write = Tool.view(fileWrite, {
  name: "file_write",
  input: parameters({ Path: Text, Content: Schema.String }),
  to: ({ Path, Content }) => ({ path: Path, content: Content }),
})

const edit = {
  name: "file_edit",
  description: "Replace OldString, which must occur once unless ReplaceAll, or give the whole Content.",
  input: parameters({
    Path: Text,
    OldString: optional(Schema.String),
    NewString: optional(Schema.String),
    ReplaceAll: optional(Schema.Boolean),
    Content: optional(Schema.String),
  }),
}

export const file_edit = Tool.either(
  Tool.view(fileEdit, {
    ...edit,
    to: ({ Path, OldString, NewString, ReplaceAll }) => ({
      path: Path,
      old_string: OldString,
      new_string: NewString,
      replace_all: ReplaceAll,
    }),
  }),
  Tool.view(fileWrite, { ...edit, to: ({ Path, Content = "" }) => ({ path: Path, content: Content }) }),
  Schema.is(Schema.Struct({ Content: Schema.String, OldString: optional(Schema.Literal("", null)) })),
)

export const set_working_directory = Tool.view(setWorkingDirectory, {
  name: "set_working_directory",
  input: parameters({ Path: Text }),
  to: ({ Path }) => ({ path: Path }),
})
