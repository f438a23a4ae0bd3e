import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { httpMethods } from "../../../services/Http.ts"
import * as Tool from "../../tool/Tool.ts"
import { at, connect, JsonObject, maybe, MaybeText } from "../kit/api.ts"

const central = (api: string, version: string) => ["www", `/discovery/v1/apis/${api}/${version}/rest`] as const
const own = (api: string, version = "v1") => [api, `/$discovery/rest?version=${version}`] as const

/** The host and path of each service's Discovery document. */
export const googleServices = {
  drive: central("drive", "v3"),
  calendar: central("calendar", "v3"),
  sheets: own("sheets", "v4"),
  gmail: own("gmail"),
  docs: own("docs"),
  slides: own("slides"),
  tasks: own("tasks"),
  people: own("people"),
  chat: own("chat"),
  classroom: own("classroom"),
  forms: own("forms"),
  keep: own("keep"),
  meet: own("meet", "v2"),
  events: own("workspaceevents"),
}

const Method = Schema.Struct({
  path: Schema.String,
  httpMethod: Schema.Literal(...httpMethods),
  parameters: maybe(Schema.Record({ key: Schema.String, value: Schema.Struct({ pattern: MaybeText }) })),
})
const Resource = Schema.Struct({
  resources: maybe(JsonObject),
  methods: maybe(Schema.Record({ key: Schema.String, value: Method })),
})
const Discovery = Schema.Struct({
  ...Resource.fields,
  rootUrl: Schema.String,
  servicePath: Schema.String,
  parameters: maybe(JsonObject),
})

const documents = new Map<string, typeof Discovery.Type>()

const discover = Effect.fnUntraced(function* (base: string, path: string) {
  const api = yield* connect({ name: "Google", tool: "google_workspace", base })
  const document = documents.get(base + path) ?? (yield* api.read(Discovery, path))
  const { origin } = new URL(document.rootUrl)
  if (origin !== new URL(base).origin && !/^https:\/\/[\w.-]+\.googleapis\.com$/.test(origin)) {
    return yield* Tool.fail(`The Discovery document names ${origin}, which is not Google's.`)
  }
  documents.set(base + path, document)
  return document
})

const pick = <A>(table: Readonly<Record<string, A>> = {}, name: string, others: ReadonlyArray<string> = []) =>
  Effect.orElse(Record.get(table, name), () =>
    Tool.fail(`There is no "${name}" here. There is: ${[...Object.keys(table), ...others].join(", ")}.`),
  )

type Scalar = string | number | boolean

/** The request that a method and its parameters stand for. */
export const requestFor = Effect.fnUntraced(function* (
  service: keyof typeof googleServices,
  resources: ReadonlyArray<string>,
  name: string,
  params: Readonly<Record<string, Scalar | ReadonlyArray<Scalar>>>,
  mirror: string | undefined,
) {
  const [host, location] = googleServices[service]
  const document = yield* discover(mirror ?? `https://${host}.googleapis.com`, location)
  let resource: typeof Resource.Type = document
  for (const step of resources) resource = yield* Schema.decodeUnknown(Resource)(yield* pick(resource.resources, step))
  const below = Object.keys(resource.resources ?? {}).map((each) => `the sub_resource ${each}`)
  const method = yield* pick(resource.methods, name, below)
  for (const key of Object.keys(params)) yield* pick({ ...method.parameters, ...document.parameters }, key)

  const slot = /\{(\+?)(\w+)\}/g
  const inPath = [...method.path.matchAll(slot)].map(([, , key = ""]) => key)
  const missing = inPath.filter((key) => !String(params[key] ?? ""))
  if (missing.length > 0) return yield* Tool.fail(`params needs ${missing.join(", ")}.`)
  // Many methods share one path, such as `v1/{+name}`, so only the name's shape keeps a call to the one that was allowed.
  for (const key of inPath) {
    const { pattern } = method.parameters?.[key] ?? {}
    if (pattern !== undefined && !new RegExp(pattern).test(String(params[key])))
      return yield* Tool.fail(`${key} must match ${pattern} for this method.`)
  }
  const path = method.path.replaceAll(slot, (_, spansSegments: string, key: string) =>
    at`${String(params[key])}`.replaceAll("%2F", spansSegments ? "/" : "%2F"),
  )
  const pairs = Object.entries(params).flatMap(([key, value]) =>
    inPath.includes(key) ? [] : [value].flat().map((each): [string, string] => [key, String(each)]),
  )
  const base = document.rootUrl + document.servicePath
  return { base, path: `/${path}`, query: new URLSearchParams(pairs), method: method.httpMethod }
})
