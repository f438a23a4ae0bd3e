import type { AssistantMessage, Image, ToolCall, ToolMessage, Usage } from "../../services/Message.ts"
import type { ModelDelta, ModelReply, OfferedTool } from "../../services/Models.ts"
import type { Target } from "./target.ts"

export interface Streamed extends Pick<ModelReply, "stop" | "costUsd"> {
  readonly text: string
  readonly calls: ReadonlyArray<ToolCall>
  readonly native: unknown
  readonly usage: Usage | undefined
}

/** Gathers one reply. It runs for every token, so it is plain code. */
export interface Reader {
  /** Takes one parsed event, and says whether it held any of the model's output. */
  readonly push: (event: never) => boolean
  /** Nothing until the provider has said that the reply is whole. */
  readonly finish: () => Streamed | undefined
}

/** What a wire format says for one model. It keeps no state and does no I/O. */
export interface Format {
  /** Follows the base URL. */
  readonly path: string
  readonly headers: Readonly<Record<string, string>>
  /** The call ids that it accepts. */
  readonly callId: RegExp
  /** The fields of every request. */
  readonly fields: (contextWindow: number | undefined) => object
  /** Fields that are left out from then on if a server refuses them. */
  readonly extras: Readonly<Record<string, unknown>>
  /** The field that lists the history. */
  readonly historyField: string
  /** Fields of the request, and items that go before the history. */
  readonly system: (text: string) => { readonly fields?: object; readonly items?: ReadonlyArray<object> }
  readonly tool: (tool: OfferedTool) => object
  readonly user: (text: string, images: ReadonlyArray<Image>) => ReadonlyArray<object>
  readonly assistant: (message: AssistantMessage) => ReadonlyArray<object>
  /** All the results of one reply. */
  readonly results: (results: ReadonlyArray<ToolMessage>) => ReadonlyArray<object>
  readonly reader: (onDelta: (delta: ModelDelta) => void) => Reader
}

export type MakeFormat = (target: Target) => Format

export const dataUrl = ({ mediaType, data }: Image): string => `data:${mediaType};base64,${data}`

export const bearer = (key: string | undefined): Record<string, string> =>
  key === undefined ? {} : { authorization: `Bearer ${key}` }

/** The `reasoning_effort` of OpenAI's two formats. */
export const effortOf = ({ thinking }: Target): string | undefined => (thinking === "off" ? "none" : thinking)
