import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import type { Section } from "../../../services/config/Section.ts"
import { Secrets } from "../../../services/Secrets.ts"

export const settingsOf = <A>(section: Section<A>) => Effect.flatMap(AgentConfig, (config) => config.get(section))

/** A credential from the config, with each `${NAME}` filled in, as the text to send. */
export const reveal = (value: string) =>
  Effect.flatMap(Secrets, (secrets) => Effect.map(secrets.resolve(value), Redacted.value))

/** The deadline of a tool that keeps a shorter, configured one of its own. */
export const ownDeadlineMs = 3_600_000
