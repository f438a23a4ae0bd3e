import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import type { Approvals } from "../../services/Approvals.ts"
import { mcpConfig, type ServerSettings } from "../../services/config/mcp.ts"
import type { Generation } from "../../services/config/Section.ts"
import { toolsConfig } from "../../services/config/tools.ts"
import { ConfigGeneration } from "../../services/ConfigGeneration.ts"
import { Mcp, McpError } from "../../services/Mcp.ts"
import { Secrets } from "../../services/Secrets.ts"
import type { ToolCalls } from "../../services/ToolCalls.ts"
import { isSearch, type Search, type Want } from "../../services/ToolSources.ts"
import { Home } from "../Home.ts"
import { pageOf } from "./browse.ts"
import type { Uses } from "./link.ts"
import { keyringOf, remoteOf, signInName } from "./remote.ts"
import { partOf, partOfResource, resultOf } from "./results.ts"
import { makeServer, type Server } from "./server.ts"

const asMcpError = ({ message }: { readonly message: string }) => new McpError({ message })

const make = Effect.gen(function* () {
  const services = yield* Effect.context<Uses | ToolCalls | Approvals>()
  const config = yield* ConfigGeneration
  const { directory } = yield* Home
  const folder = directory && join(directory, "mcp")
  if (folder) yield* Effect.ignore(Effect.try(() => mkdirSync(folder, { recursive: true, mode: 0o700 })))
  const owner = yield* Effect.scopeWith((scope) => Scope.fork(scope, ExecutionStrategy.parallel))
  const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const running = new Map<string, Server & { readonly scope: Scope.CloseableScope }>()
  let followed = 0
  let attached: Readonly<Record<string, ServerSettings>> = {}

  /** A turn that still runs on an older config must not bring back a server that was removed. */
  const follow = (generation: Generation) =>
    Effect.gen(function* () {
      if (generation.id <= followed) return
      const wanted = new Map(
        Object.entries({ ...attached, ...mcpConfig.of(generation).servers }).filter(([, { enabled }]) => enabled),
      )
      for (const [name, { settings, scope }] of running) {
        if (JSON.stringify(settings) === JSON.stringify(wanted.get(name))) continue
        running.delete(name)
        yield* Scope.close(scope, Exit.void)
      }
      for (const [name, settings] of wanted) {
        if (running.has(name)) continue
        const scope = yield* Scope.fork(owner, ExecutionStrategy.sequential)
        running.set(name, { ...(yield* Scope.extend(makeServer(name, settings, folder), scope)), scope })
      }
      followed = generation.id
    }).pipe(Effect.provide(services), Effect.uninterruptible, inTurn)

  /** A turn waits for no server, unless one of its tools stands in for a built-in and is not known yet. */
  const awaited = (generation: Generation, want: Exclude<Want, Search>) => {
    if (want === "fresh") return [...running.values()]
    const replace = new Map(Object.entries(toolsConfig.of(generation).replace))
    const tools = want === "known" ? [...replace.values()] : [replace.get(want.tool) ?? want.tool]
    return [...running.values()].filter(({ name, names }) =>
      tools.some((tool) => tool.startsWith(`${name}__`) && !names().includes(tool)),
    )
  }

  const search = ({ words, onStarting }: Search) => {
    const spaced = (text: string) => ` ${text.toLowerCase().replaceAll(/[^a-z\d]+/g, " ")} `
    const look = ({ name, freshen, glance, isStarting }: Server) =>
      Effect.map(spaced(words).includes(spaced(name)) ? freshen : glance, () => isStarting() && onStarting?.(name))
    return Effect.forEach([...running.values()], look, { concurrency: "unbounded", discard: true })
  }

  const current = Effect.flatMap(config.current(), follow)
  const named = (name: string) =>
    Effect.flatMap(current, () => {
      const server = running.get(name)
      const known = [...running.keys()].join(", ") || "none"
      return server
        ? Effect.succeed(server)
        : new McpError({ message: `There is no MCP server named ${JSON.stringify(name)}. Servers: ${known}.` })
    })

  const remoteNamed = Effect.fnUntraced(function* (name: string) {
    const server = yield* named(name)
    const { url } = server.settings
    if (url === undefined) return yield* new McpError({ message: `${name} is a program, and has no sign-in.` })
    return { server, remote: yield* remoteOf(name, url, server.settings) }
  })

  return Mcp.of({
    sync: Effect.fnUntraced(function* (generation, want) {
      if (generation.id > followed) yield* follow(generation)
      if (isSearch(want)) return yield* search(want)
      if (want === "known") for (const { meet } of running.values()) yield* meet
      const servers = awaited(generation, want)
      return yield* Effect.forEach(servers, ({ freshen }) => freshen, { concurrency: "unbounded", discard: true })
    }),
    attach: Effect.fnUntraced(function* (servers) {
      attached = { ...attached, ...servers }
      followed = 0
      yield* current
    }),
    servers: () => Effect.map(current, () => [...running.keys()]),
    check: (name) => Effect.flatMap(named(name), ({ link, names }) => Effect.map(link.connected, names)),
    list: (name, kind, cursor) =>
      Effect.flatMap(named(name), ({ link }) => link.ask((client, signal) => pageOf(client, kind, cursor, signal))),
    resource: (name, uri) =>
      Effect.flatMap(named(name), ({ link }) =>
        link.ask((client, signal) => client.request({ method: "resources/read", params: { uri } }, { signal })),
      ).pipe(Effect.map(({ contents }) => resultOf(contents.map(partOfResource)))),
    prompt: (server, name, args) =>
      Effect.flatMap(named(server), ({ link }) =>
        link.ask((client, signal) => client.getPrompt({ name, arguments: args }, { signal })),
      ).pipe(
        Effect.map(({ messages }) => resultOf(messages.flatMap(({ role, content }) => [`[${role}]`, partOf(content)]))),
      ),
    login: (name, show) =>
      Effect.gen(function* () {
        const { server, remote } = yield* remoteNamed(name)
        // The server's refusal says where to sign in, and for which scope.
        yield* Effect.ignore(server.link.connected)
        const { login } = yield* Effect.promise(() => import("./login.ts"))
        yield* login(remote, yield* keyringOf(remote, folder), show)
      }).pipe(Effect.mapError(asMcpError), Effect.provide(services)),
    logout: (name) =>
      Effect.gen(function* () {
        yield* (yield* Secrets).remove(signInName((yield* remoteNamed(name)).remote))
      }).pipe(Effect.mapError(asMcpError), Effect.provide(services)),
  })
})

export const layer: Layer.Layer<Mcp, never, Uses | ToolCalls | Approvals | Home> = Layer.scoped(Mcp, make)
