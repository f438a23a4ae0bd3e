import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { readdir, readFile } from "node:fs/promises"
import { join } from "node:path"
import { parse } from "yaml"
import type { AgentDefinition, Definitions } from "../../services/Agents.ts"

const Text = Schema.Trim.pipe(Schema.nonEmptyString())
const oneOf = <const Words extends readonly [string, ...Array<string>]>(...words: Words) =>
  Schema.optional(Schema.compose(Schema.Lowercase, Schema.Literal(...words), { strict: false }))

const decodeHeader = Schema.decodeUnknownEither(
  Schema.Struct({
    name: Text,
    description: Text,
    modelRole: oneOf("main", "compaction"),
    visibility: oneOf("user-facing", "internal"),
    tools: Schema.optional(Schema.Union(Schema.Array(Schema.String), Schema.String)),
  }),
)

/** People leave a description with a colon in it unquoted, which YAML takes for a mapping. */
const quoted = (header: string) =>
  header.replace(
    /^description: +([^\s"'>|].*: .*)$/m,
    (_, text: string) => `description: ${JSON.stringify(text.trim())}`,
  )

const definitionIn = (text: string): Either.Either<AgentDefinition, string> =>
  Either.gen(function* () {
    const [, header, body = ""] =
      /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?$/s.exec(text.replaceAll(/\r\n?/g, "\n")) ?? []
    if (header === undefined) return yield* Either.left("it must be UTF-8, and begin with YAML between two --- lines")
    const fields = yield* Either.try({
      try: (): unknown => parse(quoted(header.replaceAll("\u00a0", " ")), { schema: "failsafe", logLevel: "error" }),
      catch: (error) => `its YAML is not valid: ${String(error).split("\n")[0]}`,
    })
    const { name, description, modelRole, visibility, tools } = yield* Either.mapLeft(decodeHeader(fields), (error) =>
      ParseResult.ArrayFormatter.formatErrorSync(error)
        .slice(0, 1)
        .map(({ path, message }) => `${path.join(".")}: ${message}`)
        .join(),
    )
    if (body.trim() === "") return yield* Either.left("it has no instructions after the YAML")
    const listed = typeof tools === "string" ? tools.split(/[\s,]+/).filter(Boolean) : tools
    return {
      name,
      description,
      instructions: body.trim(),
      role: modelRole ?? "compaction",
      isInternal: visibility === "internal",
      tools: tools === "" ? undefined : listed,
    }
  })

/** Reads the folder afresh. Of two files with one name, the first counts. */
export const readDefinitions = async (folder: string): Promise<Definitions> => {
  const agents: Array<AgentDefinition> = []
  const rejected: Array<Definitions["rejected"][number]> = []
  const files = await readdir(folder).catch(() => [])
  for (const file of files.filter((name) => /^[^.].*\.md$/i.test(name)).toSorted()) {
    const found = await readFile(join(folder, file), "utf8").then(definitionIn, (error) => Either.left(String(error)))
    if (Either.isLeft(found)) rejected.push({ file, reason: found.left })
    else if (agents.some(({ name }) => name === found.right.name)) rejected.push({ file, reason: "its name is taken" })
    else agents.push(found.right)
  }
  return { agents, rejected }
}
