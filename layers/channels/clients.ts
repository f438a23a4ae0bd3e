import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { messageOf } from "../../services/causes.ts"
import { ChannelError } from "../../services/ChannelSource.ts"
import { type ChannelName, channelsConfig, type SettingsOf } from "../../services/config/channels.ts"
import type { Generation } from "../../services/config/Section.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Installed } from "../../services/Installed.ts"
import { Redactor } from "../../services/Redactor.ts"
import { Secrets } from "../../services/Secrets.ts"
import type { Adapter } from "./Adapter.ts"

type Reveal = (value: string) => Effect.Effect<string, ChannelError>

export type Platforms = {
  readonly [Name in ChannelName]: {
    readonly packages: ReadonlyArray<string>
    readonly load: () => Promise<{ readonly make: (settings: SettingsOf<Name>) => Adapter }>
  }
}

export const platforms: Platforms = {
  slack: { packages: ["@slack/socket-mode", "@slack/web-api"], load: () => import("./platforms/slack.ts") },
  telegram: { packages: ["grammy"], load: () => import("./platforms/telegram.ts") },
  discord: {
    packages: ["@discordjs/core", "@discordjs/rest", "@discordjs/ws"],
    load: () => import("./platforms/discord.ts"),
  },
  mattermost: {
    packages: ["@mattermost/client", "@mattermost/types"],
    load: () => import("./platforms/mattermost.ts"),
  },
  email: { packages: ["imapflow", "nodemailer", "postal-mime"], load: () => import("./platforms/email.ts") },
}

const unconfigured = (message: string) => new ChannelError({ reason: "unconfigured", message })

export const settingsOf = <Name extends ChannelName>(
  generation: Generation,
  name: Name,
): Effect.Effect<SettingsOf<Name>, ChannelError> => {
  const settings = channelsConfig.of(generation)[name]
  return settings ? Effect.succeed(settings) : unconfigured(`The config has no [channels.${name}].`)
}

/** Changes when the client must be made anew. Who is listed is read for each message, and needs no new one. */
export const fingerprint = (settings: SettingsOf | undefined): string | undefined =>
  settings && JSON.stringify({ ...settings, users: 0, rooms: 0, operator: 0, workspaces: 0, agent: 0 })

const secretKeys = ["token", "app_token", "password"]

/** The same settings with each `${NAME}` replaced. */
export const revealed = <S extends SettingsOf>(
  settings: S,
  secrets: Secrets["Type"],
): Effect.Effect<S, ChannelError> => {
  const reveal: Reveal = (value) =>
    Effect.mapBoth(secrets.resolve(value), {
      onSuccess: Redacted.value,
      onFailure: ({ message }) => unconfigured(message),
    })
  const given = Object.entries<unknown>(settings).flatMap(([key, value]) =>
    secretKeys.includes(key) && typeof value === "string" ? [[key, value] as const] : [],
  )
  return Effect.map(
    Effect.forEach(given, ([key, value]) => Effect.map(reveal(value), (secret) => [key, secret])),
    (entries) => ({ ...settings, ...Object.fromEntries(entries) }),
  )
}

/** How long one request to a platform may take, an upload included. */
export const requestMs = 120_000

/** The adapters of the channels that are configured now, each loaded on first use. */
export const makeClients = Effect.fnUntraced(function* (available: Platforms) {
  const config = yield* ConfigGeneration
  const secrets = yield* Secrets
  const installed = yield* Installed
  const { redact } = yield* Redactor
  const made = new Map<ChannelName, { readonly from: string | undefined; readonly adapter: Adapter }>()

  const adapterOf = Effect.fnUntraced(function* <Name extends ChannelName>(name: Name) {
    const settings = yield* revealed(yield* settingsOf(yield* config.current(), name), secrets)
    const from = fingerprint(settings)
    const known = made.get(name)
    if (known && known.from === from) return known.adapter
    const { packages, load } = available[name]
    const install = `npm install --global ${packages.join(" ")}`
    if (!packages.every((each) => installed.has({ package: each, install }, undefined))) {
      return yield* unconfigured(`The ${name} client is not installed. Install it beside Chela: ${install}`)
    }
    const adapter = (yield* Effect.promise(load)).make(settings)
    made.set(name, { from, adapter })
    return adapter
  })

  const attempt = <A>(name: ChannelName, adapter: Adapter, work: (signal: AbortSignal) => Promise<A>) =>
    Effect.tryPromise({
      try: work,
      catch: (error) => {
        const { isFinal, retryAfterMs } = adapter.judge(error)
        const message = redact(`${name}: ${messageOf(error)}`)
        return new ChannelError({ reason: isFinal ? "rejected" : "unreachable", message, retryAfterMs })
      },
    })

  /** One request. `use` gives undefined for what the platform cannot do. */
  const call = <A>(name: ChannelName, use: (adapter: Adapter) => Promise<A> | undefined) =>
    Effect.flatMap(adapterOf(name), (adapter) =>
      attempt(name, adapter, async () => {
        const pending = use(adapter)
        return pending && { value: await pending }
      }),
    ).pipe(
      Effect.flatMap((result) =>
        result
          ? Effect.succeed(result.value)
          : new ChannelError({ reason: "unsupported", message: `Chela cannot do that on ${name}.` }),
      ),
      Effect.timeoutFail({
        duration: requestMs,
        onTimeout: () => new ChannelError({ reason: "unreachable", message: `${name} did not answer in time.` }),
      }),
    )

  return { adapterOf, attempt, call }
})

export type Clients = Effect.Effect.Success<ReturnType<typeof makeClients>>
