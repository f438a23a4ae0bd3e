import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { ChannelAddress, DeliveryError } from "./Delivery.ts"
import type { AgentTask, Errand } from "./Errand.ts"
import type { Audience } from "./Principal.ts"
import type { ScheduleError } from "./Scheduler.ts"
import type { Secret, SecretError } from "./Secrets.ts"
import type { StoreError } from "./StoreError.ts"

/** `github` is `hmac` and `stripe` is `hmac_timestamped`, each with that sender's headers. */
export const verifications = ["hmac", "hmac_timestamped", "header_secret", "github", "stripe"] as const

/** What is left out takes the default of the verification. */
export interface RouteSettings {
  readonly verification: (typeof verifications)[number]
  readonly signatureHeader?: string | undefined
  readonly signaturePrefix?: string | undefined
  readonly eventHeader?: string | undefined
  readonly deliveryHeader?: string | undefined
  readonly toleranceSecs?: number | undefined
  /** Default: all. */
  readonly events?: ReadonlyArray<string> | undefined
  readonly maxBodyBytes?: number | undefined
  readonly ratePerMinute?: number | undefined
  readonly enabled?: boolean | undefined
}

export interface NewRoute extends RouteSettings {
  readonly name: string
  readonly prompt: string
  /** Default: the one that the route has, or else a new random one. */
  readonly secret?: Secret | undefined
  /** Default: public, since a stranger may write what a payload says. */
  readonly audience?: Audience | undefined
  /** Default: the caller's conversation, if any. */
  readonly deliver?: ChannelAddress | undefined
}

export interface Route extends RouteSettings, Errand {
  readonly name: string
  readonly task: AgentTask
}

export interface RouteListing extends Route {
  /** What keeps it from working, if anything. */
  readonly warnings: ReadonlyArray<string>
}

export const routePath = (name: string): string => `/api/webhooks/${name}`

export const describeRoute = ({ name, verification, events, enabled, principal, warnings }: RouteListing): string =>
  [
    `POST ${routePath(name)}: ${enabled === false ? "disabled" : "enabled"}, ${verification}, ${principal.audience} audience, events: ${events?.join(", ") || "all"}`,
    ...warnings,
  ].join("\n  ")

type Result<A> = Effect.Effect<A, ScheduleError | DeliveryError | SecretError | StoreError>

/** Routes on which the daemon takes deliveries, each of which becomes an unattended run. A caller sees its owner's. */
export class Webhooks extends Context.Tag("chela/Webhooks")<
  Webhooks,
  {
    /** Creates or replaces. */
    readonly set: (route: NewRoute) => Result<RouteListing>
    readonly list: () => Result<ReadonlyArray<RouteListing>>
    /** Deliveries that it has accepted still run. */
    readonly remove: (name: string) => Result<void>
  }
>() {
  static readonly serviceKind = "host"
}
