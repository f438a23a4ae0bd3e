import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { admissionPolicies, type Sop, type SopMode, sopModes, sopPriorities } from "../../services/Sop.ts"
import { isCondition } from "../../services/SopCondition.ts"
import { faultsIn } from "../outside/faults.ts"
import { whenOf } from "../schedules/when.ts"

const orElse = <A, I>(schema: Schema.Schema<A, I>, fallback: NoInfer<A>) =>
  Schema.optionalWith(schema, { default: () => fallback })

const Header = Schema.Struct({
  name: Schema.NonEmptyTrimmedString,
  description: orElse(Schema.String, ""),
  version: orElse(Schema.String, "0.1.0"),
  priority: orElse(Schema.Literal(...sopPriorities), "normal"),
  execution_mode: Schema.optional(Schema.Literal(...sopModes)),
  cooldown_secs: orElse(Schema.NonNegativeInt, 0),
  max_concurrent: orElse(Schema.Int.pipe(Schema.positive()), 1),
  admission_policy: orElse(Schema.Literal(...admissionPolicies), "parallel"),
  max_pending_approvals: orElse(Schema.NonNegativeInt, 0),
  deterministic: orElse(Schema.Boolean, false),
  agent: Schema.optional(Schema.String),
})

const condition = Schema.optional(
  Schema.String.pipe(Schema.filter((text) => isCondition(text) || "Expected one comparison")),
)
const trigger = <Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields })
const Names = Schema.optional(Schema.Array(Schema.String))
const CronExpression = Schema.String.pipe(
  Schema.filter((cron) =>
    Either.match(whenOf({ cron }, "UTC", Date.now(), 0), { onLeft: ({ message }) => message, onRight: () => true }),
  ),
)

const Trigger = Schema.Union(
  trigger("manual", {}),
  trigger("cron", { expression: CronExpression }),
  trigger("webhook", { path: Schema.String }),
  trigger("channel", { channel: Schema.String, alias: Schema.optional(Schema.String), condition }),
  trigger("filesystem", {
    path: Schema.String,
    events: Schema.optional(Schema.Array(Schema.Literal("created", "modified", "deleted", "renamed"))),
    condition,
  }),
  trigger("mqtt", { topic: Schema.String, condition }),
  trigger("amqp", { routing_key: Schema.String, condition }),
  trigger("peripheral", { board: Schema.String, signal: Schema.String, condition }),
  trigger("calendar", { calendar_source: Schema.String, calendar_ids: Names, condition }),
)

const Manifest = Schema.Struct({
  sop: Header,
  triggers: orElse(Schema.Array(Trigger), []),
  // ZeroClaw's editor writes these beside SOP.md.
  steps: Schema.optional(Schema.Unknown),
  positions: Schema.optional(Schema.Unknown),
})

const decode = Schema.decodeUnknownEither(Manifest, { errors: "all", onExcessProperty: "error" })

/** An unknown key is an error: a misspelt `execution_mode` would otherwise drop a gate. */
export const headerOf = (
  values: unknown,
  defaultMode: SopMode,
): Either.Either<Omit<Sop, "steps">, ReadonlyArray<string>> =>
  Either.mapBoth(decode(values), {
    onLeft: ({ issue }) => faultsIn(issue).map((fault) => `SOP.toml: ${fault}`),
    onRight: ({ sop, triggers }) => ({
      name: sop.name,
      description: sop.description,
      version: sop.version,
      priority: sop.priority,
      mode: sop.deterministic ? "deterministic" : (sop.execution_mode ?? defaultMode),
      cooldownSecs: sop.cooldown_secs,
      maxConcurrent: sop.max_concurrent,
      admission: sop.admission_policy,
      maxPendingApprovals: sop.max_pending_approvals,
      agent: sop.agent,
      triggers,
    }),
  })
