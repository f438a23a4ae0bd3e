import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { StoreError } from "./StoreError.ts"

export class KnowledgeError extends Data.TaggedError("KnowledgeError")<{ readonly message: string }> {}

export const nodeTypes = [
  "pattern",
  "decision",
  "lesson",
  "expert",
  "technology",
  "client",
  "contact",
  "interaction",
] as const
export type NodeType = (typeof nodeTypes)[number]

export const relations = [
  "uses",
  "replaces",
  "extends",
  "authored_by",
  "applies_to",
  "manages_client",
  "contact_of",
  "interacted_with",
] as const
export type Relation = (typeof relations)[number]

export interface NewNode {
  readonly type: NodeType
  readonly title: string
  readonly content: string
  /** Kept in lower case. */
  readonly tags?: ReadonlyArray<string> | undefined
  readonly project?: string | undefined
}

export interface KnowledgeNode extends NewNode {
  readonly id: string
  readonly tags: ReadonlyArray<string>
  readonly createdAt: number
}

export interface NodeSearch {
  /** Without it, the latest nodes come back. */
  readonly query?: string | undefined
  readonly type?: NodeType | undefined
  /** A node must have all of them. */
  readonly tags?: ReadonlyArray<string> | undefined
  readonly project?: string | undefined
  readonly limit: number
}

export interface Neighbour {
  readonly relation: Relation
  /** `out` when the edge points to the neighbour. */
  readonly direction: "in" | "out"
  readonly node: KnowledgeNode
}

export interface NeighbourSearch {
  readonly relation?: Relation | undefined
  readonly type?: NodeType | undefined
  readonly limit: number
}

export interface GraphStats {
  readonly nodes: Readonly<Record<string, number>>
  readonly edges: Readonly<Record<string, number>>
  readonly topTags: ReadonlyArray<{ readonly tag: string; readonly count: number }>
}

type Result<A> = Effect.Effect<A, KnowledgeError | StoreError>

/** The graph of the current caller's owner, audience and plane. An id from any other graph is unknown. */
export class Knowledge extends Context.Tag("chela/Knowledge")<
  Knowledge,
  {
    readonly capture: (node: NewNode) => Result<KnowledgeNode>
    readonly get: (id: string) => Result<KnowledgeNode>
    readonly search: (search: NodeSearch) => Result<ReadonlyArray<KnowledgeNode>>
    /** False when the edge was there already. */
    readonly relate: (from: string, relation: Relation, to: string) => Result<boolean>
    /** The latest first. */
    readonly neighbours: (id: string, search: NeighbourSearch) => Result<ReadonlyArray<Neighbour>>
    /** An expert scores one for each of these tags that is on them or on a node that they authored. */
    readonly experts: (
      tags: ReadonlyArray<string>,
      limit: number,
    ) => Result<ReadonlyArray<KnowledgeNode & { readonly score: number }>>
    readonly stats: () => Result<GraphStats>
  }
>() {
  static readonly serviceKind = "request"
}
