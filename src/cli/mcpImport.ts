import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { readText } from "../../layers/outside/text.ts"
import { messageOf } from "../../services/causes.ts"
import { legalServerName } from "../../services/config/mcp.ts"
import { valueIn } from "../../services/config/Section.ts"
import { parseLooseJson } from "./looseJson.ts"

export interface Imported {
  readonly name: string
  /** The table for the config, or why there is none. */
  readonly table: Either.Either<Readonly<Record<string, unknown>>, string>
}

const maxBytes = 16 * 1024 * 1024

const Word = Schema.transform(Schema.Union(Schema.String, Schema.Number, Schema.Boolean), Schema.String, {
  decode: String,
  encode: (word) => word,
})
const Table = Schema.Record({ key: Schema.String, value: Word })
const Entry = Schema.partial(
  Schema.Struct({
    command: Schema.Trim,
    args: Schema.Array(Word),
    env: Table,
    cwd: Schema.String,
    url: Schema.Trim,
    serverUrl: Schema.Trim,
    httpUrl: Schema.Trim,
    headers: Table,
    type: Schema.String,
    disabled: Schema.Boolean,
    enabled: Schema.Boolean,
    envFile: Schema.String,
  }),
)

const tableOf = (raw: unknown): Imported["table"] => {
  const text = JSON.stringify(raw, (_, value: unknown) => value ?? undefined)?.replaceAll("${env:", "${") ?? "null"
  const decoded = ParseResult.decodeUnknownEither(Entry)(JSON.parse(text))
  if (Either.isLeft(decoded)) {
    const [issue] = ParseResult.ArrayFormatter.formatIssueSync(decoded.left)
    return Either.left(`${issue?.path.join(".") || "It"} has the wrong form.`)
  }
  const { serverUrl, httpUrl, url = serverUrl ?? httpUrl, type, disabled, enabled, envFile, ...rest } = decoded.right
  const [foreign] = /\$\{(?:\w+:[^}]*|workspace\w*|userHome)\}/.exec(text) ?? []
  if (foreign) return Either.left(`Only its editor can fill in ${foreign}. Write the value, or \${NAME} for a secret.`)
  if (envFile !== undefined) return Either.left("envFile is not read. Put its variables in env.")
  if (!rest.command === !url) return Either.left("It needs either a command or a url.")
  const isOff = disabled === true || enabled === false
  return Either.right({
    ...rest,
    ...(url && { url }),
    ...(type === "sse" && { transport: type }),
    ...(isOff && { enabled: false }),
  })
}

/** The servers in another program's JSON, which may have comments and trailing commas. */
export const serversIn = (path: string): Either.Either<ReadonlyArray<Imported>, string> =>
  Either.try({ try: () => parseLooseJson(readText(path, maxBytes)), catch: messageOf }).pipe(
    Either.flatMap((json) => {
      const servers = [["mcpServers"], ["servers"], ["mcp", "servers"]]
        .map((key) => valueIn(json, key))
        .find(Predicate.isRecord)
      return servers
        ? Either.right(
            Object.entries(servers).map(([name, raw]) => ({ name: legalServerName(name), table: tableOf(raw) })),
          )
        : Either.left('It has no "mcpServers" object.')
    }),
    Either.mapLeft((problem) => `${path}: ${problem}`),
  )
