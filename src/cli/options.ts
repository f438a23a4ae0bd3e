import * as Options from "@effect/cli/Options"
import * as Option from "effect/Option"
import { audiences, catalogs } from "../../services/Principal.ts"

export const flag = (name: string, description: string) =>
  Options.boolean(name).pipe(Options.withDescription(description))

/** An option that is `undefined` when it is left out. */
export const maybe = <A>(option: Options.Options<A>, description: string) =>
  option.pipe(Options.withDescription(description), Options.optional, Options.map(Option.getOrUndefined))

export const optionalText = (name: string, description: string) => maybe(Options.text(name), description)

export const repeatedText = (name: string, description: string) =>
  Options.text(name).pipe(Options.withDescription(description), Options.repeated)

export const json = flag("json", "Print the result as JSON.")

export const limit = (fallback: number) =>
  Options.integer("limit").pipe(
    Options.filterMap((count) => Option.liftPredicate(count, () => count > 0), "--limit must be 1 or more."),
    Options.withDescription(`The most to show. Default: ${fallback}.`),
    Options.withDefault(fallback),
  )

/** Whom the command acts for. */
export const caller = {
  workspace: optionalText("workspace", "The folder to work in. Default: the current one."),
  audience: maybe(Options.choice("audience", audiences), "Whose rights apply. Default: personal."),
  plane: optionalText("plane", "A private plane of memories. A session stays pinned to it."),
  catalog: maybe(Options.choice("catalog", catalogs), "Whose tool names and parameters to use."),
  agent: optionalText("agent", "The agent profile in the config whose limits apply."),
  yes: flag("yes", "Approve this command's prompts. It lifts no hard deny."),
}

export const model = {
  model: optionalText("model", "PROVIDER/ID, such as openai-compatible/ID with --base-url."),
  baseUrl: optionalText("base-url", "The address of the provider's API."),
  session: optionalText("session", "Continue the session with this id, or start it."),
}
