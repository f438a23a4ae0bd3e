import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class DesktopError extends Data.TaggedError("DesktopError")<{ readonly message: string }> {}

/** In logical pixels, from the top left. */
export interface Point {
  readonly x: number
  readonly y: number
}

export type MouseButton = "left" | "right" | "middle"
export type Direction = "up" | "down" | "left" | "right"

export type InputAction =
  | { readonly type: "mouse_move"; readonly to: Point }
  | { readonly type: "mouse_click"; readonly at: Point; readonly button: MouseButton }
  | { readonly type: "mouse_drag"; readonly from: Point; readonly to: Point; readonly button: MouseButton }
  | { readonly type: "scroll"; readonly at: Point; readonly direction: Direction; readonly amount: number }
  | { readonly type: "type_text"; readonly text: string }
  /** Such as `ctrl+shift+t`. */
  | { readonly type: "key"; readonly keys: string }

export interface ComputerUseCapabilities {
  readonly displayServer: "darwin" | "win32" | "x11" | "wayland" | "unknown"
  readonly screenshot: boolean
  readonly mouse: boolean
  readonly keyboard: boolean
  readonly cursorPosition: boolean
}

type Result<A> = Effect.Effect<A, DesktopError>

/** A screen, with its mouse and keyboard. Only what `capabilities` offers is ever called. */
export interface ComputerUseHost {
  readonly id: string
  readonly capabilities: ComputerUseCapabilities
  readonly getDisplayGeometry: () => Result<{
    readonly width: number
    readonly height: number
    readonly scaleFactor: number
  }>
  /** A PNG. With a region, the person picks what is in it. */
  readonly screenshot: (region?: "selection" | "window") => Result<Uint8Array>
  readonly cursorPosition: () => Result<Point>
  readonly execute: (action: InputAction) => Result<void>
}

/** The desktop that Chela runs on. */
export class Desktop extends Context.Tag("chela/Desktop")<
  Desktop,
  {
    readonly host: () => Result<ComputerUseHost>
    /** Shows an http(s) address in the person's own browser. */
    readonly open: (url: URL) => Result<void>
  }
>() {
  static readonly serviceKind = "request"
}
