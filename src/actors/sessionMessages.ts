import * as Schema from "effect/Schema"
import type { ActorKind } from "../../services/Actors.ts"
import { SessionError } from "../../services/Journal.ts"
import { ModelChoice, ModelError } from "../../services/Models.ts"
import { Principal } from "../../services/Principal.ts"
import { StoreError } from "../../services/StoreError.ts"
import { Answer } from "../../services/Turn.ts"

export class Prompt extends Schema.TaggedRequest<Prompt>()("Prompt", {
  payload: {
    turnId: Schema.String,
    text: Schema.String,
    images: Schema.optional(Schema.Array(Schema.Struct({ mediaType: Schema.String, data: Schema.String }))),
    instructions: Schema.optional(Schema.String),
    principal: Principal,
    choice: ModelChoice,
  },
  success: Answer,
  failure: Schema.Union(ModelError, SessionError, StoreError),
}) {}

/** Without a `turnId`, cancels every turn. The reply comes once they have ended. */
export class Cancel extends Schema.TaggedRequest<Cancel>()("Cancel", {
  payload: { turnId: Schema.optional(Schema.String) },
  success: Schema.Boolean,
  failure: Schema.Never,
}) {}

export class Steer extends Schema.TaggedRequest<Steer>()("Steer", {
  payload: { text: Schema.String },
  success: Schema.Boolean,
  failure: Schema.Never,
}) {}

export class CheckMail extends Schema.TaggedRequest<CheckMail>()("CheckMail", {
  payload: {},
  success: Schema.Void,
  failure: StoreError,
}) {}

export type SessionMessage = Prompt | Cancel | Steer | CheckMail

export const Session: ActorKind<SessionMessage> = {
  name: "Session",
  messages: [Prompt, Cancel, Steer, CheckMail],
  control: ["Cancel", "Steer", "CheckMail"],
}
