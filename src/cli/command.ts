import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as Usage from "@effect/cli/Usage"
import type * as ValidationError from "@effect/cli/ValidationError"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import * as CommandDirective from "@effect/cli/CommandDirective"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Types from "effect/Types"
import { parseArgs, stripVTControlCharacters } from "node:util"
import { messageOf } from "../../services/causes.ts"
import { UsageError } from "./failures.ts"
import { print } from "./output.ts"

/** A command that is ready to run on what follows its name. */
export interface Leaf {
  readonly summary: string
  readonly run: (path: string, args: ReadonlyArray<string>) => Effect.Effect<void, unknown>
}

export interface Group {
  readonly commands: Readonly<Record<string, Leaf>>
  /** The subcommand that runs when none is named. */
  readonly byDefault?: string
}

type Flags = Record<string, { readonly type: "boolean" | "string"; readonly multiple: true; readonly short?: string }>

const config = CliConfig.make({
  showBuiltIns: false,
  showTypes: false,
  finalCheckBuiltIn: false,
  isCaseSensitive: true,
})
const plain = (doc: HelpDoc.HelpDoc) => stripVTControlCharacters(HelpDoc.toAnsiText(doc)).trim()

const flagsOf = (usage: Usage.Usage): Flags => {
  if ("left" in usage) return { ...flagsOf(usage.left), ...flagsOf(usage.right) }
  if ("usage" in usage) return flagsOf(usage.usage)
  if (usage._tag !== "Named") return {}
  const long = usage.names.find((name) => name.startsWith("--"))?.slice(2)
  const short = usage.names.find((name) => /^-\w$/.test(name))?.slice(1)
  const type = Option.isSome(usage.acceptedValues) ? "string" : "boolean"
  return long === undefined ? {} : { [long]: { type, multiple: true, ...(short && { short }) } }
}

/**
 * Left alone, `@effect/cli` takes a mistyped option for an argument, and lets a switch swallow a following "yes".
 * So the line is first put in a form with one reading: each option with its value, then `--`, then the arguments.
 */
const unambiguous = (usage: Usage.Usage, args: ReadonlyArray<string>) =>
  Effect.try({
    try: () => {
      const options: Flags = { ...flagsOf(usage), help: { type: "boolean", multiple: true, short: "h" } }
      // An option has no spaces in it, and a number is none, so "- fix this" and "-5" are text.
      const isText = (arg: string) => /^-[^=]*\s|^-\d/.test(arg)
      const escaped = args.map((arg) => (isText(arg) ? `\0${arg}` : arg))
      const { values, positionals } = parseArgs({ args: escaped, options, allowPositionals: true })
      const given = Object.entries(values).flatMap(([name, all]) =>
        (all ?? []).flatMap((one) => [`--${name}`, String(one)]),
      )
      return "help" in values ? undefined : [...given, "--", ...positionals].map((arg) => arg.replace(/^\0/, ""))
    },
    catch: (error) => messageOf(error).replace(/ To specify a positional.*/s, ""),
  })

/** Defines a command with `@effect/cli`'s options and arguments. */
export const command = <const Config extends Command.Command.Config, E>(
  summary: string,
  parameters: Config,
  handler: (parsed: Types.Simplify<Command.Command.ParseConfig<Config>>) => Effect.Effect<unknown, E>,
): Leaf => ({
  summary,
  run: (path, args) =>
    Effect.gen(function* () {
      const defined = Command.make(path, parameters).pipe(Command.withDescription(summary))
      const usage = Command.getUsage(defined)
      const misuse = (problem: string) => new UsageError({ message: `${problem}\nSee "${path} --help".` })
      const line = yield* Effect.mapError(unambiguous(usage, args), misuse)
      if (line === undefined) {
        const help = `USAGE\n\n${plain(Usage.getHelp(usage))}\n\n${plain(Command.getHelp(defined, config))}`
        return yield* print(
          help
            .replaceAll(
              /\n+ *(This setting is optional|A user-defined piece of text|A true or false value|An integer)\./g,
              "",
            )
            .replaceAll(/\n\n(?= )/g, "\n"),
        )
      }
      const directive = yield* CommandDescriptor.parse(defined.descriptor, [path, ...line], config).pipe(
        Effect.provide([NodeFileSystem.layer, NodePath.layer, NodeTerminal.layer]),
        Effect.mapError((error: ValidationError.ValidationError) => misuse(plain(error.error))),
      )
      if (!CommandDirective.isUserDefined(directive)) return yield* misuse("An option lacks its value.")
      const [extra] = directive.leftover
      if (extra !== undefined)
        return yield* misuse(`Unexpected ${JSON.stringify(extra)}. Put text with spaces in quotes.`)
      yield* handler(directive.value)
    }),
})
