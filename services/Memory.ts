import * as Context from "effect/Context"
import { MemoryPlane } from "./MemoryPlane.ts"

/** The everyday part of the caller's memory plane, with nothing that reads or deletes in bulk. */
export class Memory extends Context.Tag("chela/Memory")<
  Memory,
  Pick<MemoryPlane["Type"], "store" | "recall" | "forget">
>() {
  static readonly serviceKind = "kernel"
  static readonly reaches = [MemoryPlane]
}
