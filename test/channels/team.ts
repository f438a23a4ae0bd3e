import { expect } from "vitest"
import { cli } from "../support/cli.ts"
import { daemonOf, eventually } from "../support/daemon.ts"
import { modelServer, type Seen, type Step } from "../support/modelServer.ts"
import { type Platform, type Shown, token } from "./platforms/Platform.ts"

export const [owner, staff, guest, stranger] = ["11", "12", "13", "14"]
export const [teamRoom, publicRoom, ownRoom, unlistedRoom] = ["1001", "1002", "1003", "1004"]

/** Calls the tool that a prompt names, as in `call NAME {JSON}`, and then quotes the result. Other prompts are echoed. */
export const obedient = ({ prompts, results, tools, body }: Seen): Exclude<Step, Function> => {
  const prompt = prompts.at(-1) ?? ""
  const [, name, input] = /call (\w+) (\{.*\})/.exec(prompt) ?? []
  const called = body.messages.at(-2)?.tool_calls?.[0].function.name
  if (called !== undefined && called !== "tool_search") return `Result: ${results.at(-1)}`
  if (!name) return `Echo: ${prompt.replace(/^\[.*?, id \d+\] /, "")}`
  const mustLoad = !tools.includes(name) && tools.includes("tool_search") && called === undefined
  return { calls: [mustLoad ? { name: "tool_search", input: { query: `select:${name}` } } : { name, input }] }
}

export const modelConfig = ({ baseUrl }: { readonly baseUrl: string }) =>
  `[models]\nmain = "local/scripted"\n[models.providers.local]\nbase_url = "${baseUrl}"\n`

interface Options {
  readonly script?: Parameters<typeof modelServer>[0]
  /** Further keys of the channel's table, and any tables after it. */
  readonly config?: string
  /** Whether `*` is listed. */
  readonly hasGuests?: boolean
}

/** The built daemon, connected to a fake platform with three people and three rooms. */
export const team = async <P extends Platform>(
  name: string,
  start: () => Promise<P>,
  { script = obedient, config = "", hasGuests }: Options = {},
) => {
  const [platform, model] = await Promise.all([start(), modelServer(script)])
  const chela = cli({
    env: { BOT: token },
    config: `${modelConfig(model)}
      [channels.${name}]
      ${platform.settings}
      heartbeat_secs = 1
      operator = "${owner}"
      users = { ${owner} = "personal", ${staff} = "team", ${guest} = "public"${hasGuests ? ', "*" = "public"' : ""} }
      rooms = { ${teamRoom} = "team", ${publicRoom} = "public", ${ownRoom} = "personal" }
      ${config}`,
  })
  let daemon = await daemonOf(chela)
  const health = (state: string) =>
    eventually(async () =>
      expect(JSON.stringify(await daemon.get("/api/health"))).toContain(`"channels.${name}":{"state":"${state}"`),
    )
  await health("ok")

  const shown = (text: string | RegExp, to?: string) =>
    eventually((): Shown => {
      const found = platform.shown.findLast((each) => each.text.match(text) && (to ?? each.to) === each.to)
      if (!found) throw new Error(`Nothing matches ${text} in ${JSON.stringify(platform.shown)}`)
      return found
    })

  return {
    platform,
    model,
    chela,
    health,
    shown,
    daemon: () => daemon,
    told: (text: string) => eventually(() => expect(platform.told.at(-1)).toContain(text)),
    restart: async (signal: NodeJS.Signals, meanwhile?: () => unknown, state = "ok") => {
      await daemon.signal(signal)
      await meanwhile?.()
      daemon = await daemonOf(chela)
      await health(state)
    },
  }
}
