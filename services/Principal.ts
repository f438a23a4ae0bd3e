import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"

export const audiences = ["public", "team", "personal"] as const
export type Audience = (typeof audiences)[number]

export const outranks = (a: Audience, b: Audience): boolean => audiences.indexOf(a) > audiences.indexOf(b)
export const lowerAudience = (a: Audience, b: Audience): Audience => (outranks(a, b) ? b : a)

export const catalogs = ["default", "netclaw", "namzu"] as const
export type Catalog = (typeof catalogs)[number]

/** Who is asking, and with what rights. It is plain data, so it can travel in a message or be stored with a job. */
export const Principal = Schema.Struct({
  owner: Schema.String,
  audience: Schema.Literal(...audiences),
  /** An absolute path. Without one, no file is within reach. */
  workspace: Schema.optional(Schema.String),
  /** The agent profile in the config whose limits apply. */
  agent: Schema.optional(Schema.String),
  /** A private plane of memories and knowledge, apart from the usual one of this owner and audience. */
  plane: Schema.optional(Schema.String),
  catalog: Schema.optional(Schema.Literal(...catalogs)),
  /** Whether approval prompts go to a person, are answered yes in advance, or are denied because nobody is there. */
  approvals: Schema.Literal("ask", "yes", "unattended"),
  /** When set, no other tool is available, whatever the policy allows. */
  onlyTools: Schema.optional(Schema.Array(Schema.String)),
  /** When set, it may post only to these rooms, each as `CHANNEL:ID`, and where its `chat` lives. */
  postsTo: Schema.optional(Schema.Array(Schema.String)),
  /** The conversation whose grants and folder a child or a schedule shares. Default: the call's own. */
  chat: Schema.optional(Schema.String),
  /** The `PATH` that programs are found on, when it is not the host's. */
  searchPath: Schema.optional(Schema.String),
})
export type Principal = typeof Principal.Type

/** Drops whatever else a value carries, such as the rest of a `Caller`. */
export const principalOf = (value: Principal): Principal => Struct.pick(value, ...Struct.keys(Principal.fields))
