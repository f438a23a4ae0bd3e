import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class MailError extends Data.TaggedError("MailError")<{ readonly message: string }> {}

export interface MailQuery {
  readonly folder: string
  readonly from?: string | undefined
  readonly subject?: string | undefined
  /** Days, by the date of arrival. `since` is included and `before` is not. */
  readonly since?: Date | undefined
  readonly before?: Date | undefined
  readonly isUnseen: boolean
  readonly limit: number
}

export interface MailSummary {
  readonly uid: number
  /** As the mail states it, unchecked. */
  readonly from: string
  readonly subject: string
  readonly date: string
}

export interface MailMessage extends MailSummary {
  readonly to: string
  readonly text: string
  readonly attachments: ReadonlyArray<string>
}

/** The email channel's account, read-only: nothing is marked as read. */
export class Mail extends Context.Tag("chela/Mail")<
  Mail,
  {
    /** The latest first. */
    readonly search: (query: MailQuery) => Effect.Effect<ReadonlyArray<MailSummary>, MailError>
    readonly read: (folder: string, uid: number) => Effect.Effect<MailMessage, MailError>
  }
>() {
  static readonly serviceKind = "request"
}

export const noSuchMail = (folder: string, uid: number): MailError =>
  new MailError({ message: `${folder} has no mail with the UID ${uid}.` })
