import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import { randomBytes } from "node:crypto"
import { existsSync } from "node:fs"
import { isAbsolute } from "node:path"
import * as NobodyToAsk from "../../../layers/Approvals.ts"
import { mcpConfig } from "../../../services/config/mcp.ts"
import { valueIn } from "../../../services/config/Section.ts"
import { ConfigError, ConfigGeneration } from "../../../services/ConfigGeneration.ts"
import { Mcp } from "../../../services/Mcp.ts"
import type { Principal } from "../../../services/Principal.ts"
import { secretReference, Secrets } from "../../../services/Secrets.ts"
import { command, type Group } from "../command.ts"
import { Failed, UsageError } from "../failures.ts"
import { callerFrom, homeDirectory, host } from "../host.ts"
import { stateOf } from "../mcpState.ts"
import { caller, flag, json, maybe, repeatedText } from "../options.ts"
import { note, print, report, table } from "../output.ts"

const name = Args.text({ name: "NAME" })
const keyOf = (server: string) => ["mcp", "servers", server]

const looksSecret = /key|token|secret|pass|auth|cookie|credential/i
const looksPlain = /^$|\$\{|^[/~.]|^(true|false|\d{1,5})$|^https?:\/\/[^@?]*$/
const secretName = (server: string, rest: string) => `MCP_${server}_${rest}`.toUpperCase().replaceAll(/\W/g, "_")

/** Saves a server's table. A key that was given in plain text goes to the secret store, and the config names it. */
const saveServer = Effect.fnUntraced(function* (server: string, given: Readonly<Record<string, unknown>>) {
  const keys = new Map<string, string>()
  const referring = (values: Readonly<Record<string, unknown>>) =>
    Object.entries(values).map(([key, value]) => {
      if (typeof value !== "string" || !looksSecret.test(key) || looksPlain.test(value)) return [key, value]
      const secret = secretName(server, `${key}_${randomBytes(2).toString("hex")}`)
      const [scheme = ""] = /^(Bearer|Basic) /.exec(value) ?? []
      keys.set(secret, value.slice(scheme.length))
      return [key, `${scheme}\${${secret}}`]
    })
  const entries = Object.entries(given)
    .filter(([, value]) => value !== undefined && !(Predicate.isObject(value) && Object.keys(value).length === 0))
    .map(([key, value]) => [key, Predicate.isRecord(value) ? Object.fromEntries(referring(value)) : value])
  const taken = new ConfigError({
    message: `There is a server named ${server}. Remove it first: chela mcp remove ${server}`,
  })
  yield* (yield* ConfigGeneration).update(({ values }) =>
    valueIn(values, keyOf(server))
      ? Either.left(taken)
      : Either.right([{ key: keyOf(server), value: Object.fromEntries(entries) }]),
  )
  for (const [secret, value] of keys) yield* (yield* Secrets).set(secret, Redacted.make(value))
})

const greet = (server: string) =>
  Effect.map(stateOf(server), ({ tools, reason }) =>
    reason ? note(reason, "yellow") : note(`${server} has ${tools.length} tools.`),
  )

const tableFrom = (typed: ReadonlyArray<string>, form: RegExp, advice: string) =>
  Effect.forEach(typed, (pair) => {
    const [, key, value = ""] = form.exec(pair) ?? []
    return key ? Effect.succeed([key, value] as const) : new UsageError({ message: advice })
  }).pipe(Effect.map(Object.fromEntries))

const add = command(
  "Add a server: NAME URL, or NAME -- COMMAND ARGS",
  {
    name,
    words: Args.atLeast(Args.text({ name: "TARGET" }), 1),
    env: repeatedText("env", "KEY=VALUE for the program's environment."),
    header: repeatedText("header", '"Name: value" to send to the address.'),
  },
  ({ name: server, words: [first, ...args], env, header }) =>
    Effect.gen(function* () {
      const isHere = [first, ...args].some((word) => !isAbsolute(word) && /[./]/.test(word) && existsSync(word))
      const target =
        /^https?:\/\//.test(first) && args.length === 0
          ? { url: first }
          : { command: first, args, cwd: isHere ? process.cwd() : undefined }
      if ("url" in target ? env.length > 0 : header.length > 0) {
        return yield* new UsageError({ message: "A program takes --env, and an address takes --header." })
      }
      yield* saveServer(server, {
        ...target,
        env: yield* tableFrom(env, /^(\w+)=(.*)$/s, "Write --env KEY=VALUE."),
        headers: yield* tableFrom(header, /^([\w-]+)[:=] *(.*)$/, 'Write --header "Name: value".'),
      })
      note(`Added ${server}.${"url" in target ? "" : " It runs as you, outside the sandbox."}`)
      return yield* greet(server)
    }).pipe(Effect.provide(host())),
)

const importFile = command(
  "Add the servers of an mcpServers JSON file",
  { file: Args.text({ name: "FILE" }) },
  ({ file }) =>
    Effect.gen(function* () {
      const { serversIn } = yield* Effect.promise(() => import("../mcpImport.ts"))
      const servers = yield* Either.mapLeft(serversIn(file), (message) => new UsageError({ message }))
      const [problems] = yield* Effect.partition(servers, ({ name: server, table: given }) =>
        Effect.flatMap(given, (values) => saveServer(server, values)).pipe(
          Effect.zipRight(print(`Added ${server}.`)),
          Effect.mapError((error) => `Left out ${server}. ${typeof error === "string" ? error : error.message}`),
        ),
      )
      if (problems.length > 0) yield* new Failed({ message: problems.join("\n") })
    }).pipe(Effect.provide(host())),
)

const list = command("Connect to each server, and say how it is", { json }, (flags) =>
  Effect.gen(function* () {
    const { servers } = mcpConfig.of(yield* (yield* ConfigGeneration).current())
    const rows = yield* Effect.forEach(
      Object.entries(servers),
      ([server, { enabled }]) =>
        enabled ? stateOf(server) : Effect.succeed({ name: server, status: "disabled", tools: [], reason: undefined }),
      { concurrency: "unbounded" },
    )
    yield* report(flags.json, rows, () =>
      rows.length === 0
        ? 'No MCP server is configured. See "chela mcp add --help".'
        : table([
            ["NAME", "TOOLS", "STATUS"],
            ...rows.map((row) => [row.name, String(row.tools.length), row.reason ?? row.status]),
          ]),
    )
  }).pipe(Effect.provide(host())),
)

/** Removes the keys that `saveServer` stored for a server, unless the config names them elsewhere. */
const forgetKeys = Effect.fnUntraced(function* (server: string, removed: unknown) {
  const rest = JSON.stringify((yield* (yield* ConfigGeneration).current()).values)
  for (const [reference, secret = ""] of (JSON.stringify(removed) ?? "").matchAll(secretReference)) {
    const isOurs = secret.startsWith(secretName(server, "")) && /_[\dA-F]{4}$/.test(secret)
    if (isOurs && !rest.includes(reference)) yield* (yield* Secrets).remove(secret)
  }
})

const remove = command("Remove a server, its sign-in and the keys stored for it", { name }, ({ name: server }) =>
  Effect.gen(function* () {
    const removed = valueIn((yield* (yield* ConfigGeneration).current()).values, keyOf(server))
    yield* Effect.ignore((yield* Mcp).logout(server))
    yield* (yield* ConfigGeneration).update(({ values }) =>
      valueIn(values, keyOf(server))
        ? Either.right([{ key: keyOf(server), value: undefined }])
        : Either.left(new ConfigError({ message: `There is no server named ${server}.` })),
    )
    yield* forgetKeys(server, removed)
    note(`Removed ${server}.`)
  }).pipe(Effect.provide(host())),
)

const login = command("Sign in to a server in the browser", { name }, ({ name: server }) =>
  Effect.flatMap(Mcp, (mcp) =>
    mcp.login(server, (url) => note(`Open this address to sign in:\n${url}`, "yellow")),
  ).pipe(Effect.zipRight(greet(server)), Effect.provide(host())),
)

const logout = command("Forget a server's sign-in", { name }, ({ name: server }) =>
  Effect.provide(
    Effect.flatMap(Mcp, (mcp) => mcp.logout(server)),
    host(),
  ),
)

const overStdio = Effect.fnUntraced(function* (principal: Principal) {
  const { serveStdio } = yield* Effect.promise(() => import("../../protocols/mcp/stdio.ts"))
  yield* serveStdio(principal)
})

const overHttp = Effect.fnUntraced(function* (principal: Principal, port: number) {
  const { serveHttp } = yield* Effect.promise(() => import("../../protocols/mcp/http.ts"))
  const chosen = (yield* Secrets).find("CHELA_MCP_TOKEN")
  const token = chosen ? Redacted.value(chosen) : randomBytes(24).toString("base64url")
  const url = yield* serveHttp(port, token, principal)
  yield* print(chosen ? url : `${url}/${token}`)
  note(chosen ? "Clients send CHELA_MCP_TOKEN as a bearer token." : "The address ends in a token. Keep it secret.")
  yield* Effect.never
})

const serve = command(
  "Give another agent Chela's guarded tools",
  {
    ...caller,
    http: flag("http", "Serve streamable HTTP on loopback instead of stdio."),
    port: maybe(Options.integer("port"), "The port for HTTP. Default: any free one."),
  },
  (flags) =>
    Effect.gen(function* () {
      const as = yield* callerFrom(flags)
      const principal: Principal = {
        ...as,
        owner: "local",
        audience: as.audience ?? "personal",
        approvals: flags.yes ? "yes" : "ask",
      }
      const isHttp = flags.http || flags.port !== undefined
      yield* Effect.if(isHttp, {
        onTrue: () => overHttp(principal, flags.port ?? 0),
        onFalse: () => overStdio(principal),
      }).pipe(Effect.scoped, Effect.provide(host(homeDirectory(), NobodyToAsk.layer)))
    }),
)

export default {
  commands: { list, add, import: importFile, remove, login, logout, serve },
  byDefault: "list",
} satisfies Group
