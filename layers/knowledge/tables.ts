import type { KnowledgeNode } from "../../services/Knowledge.ts"
import { dialect } from "../search/dialect.ts"
import { planesOf } from "../search/planes.ts"
import type { Migrations } from "../stores/Database.ts"

export const planes = planesOf("nodes")

export const knowledgeTables: Migrations = [
  [
    planes.table,
    `CREATE TABLE nodes (
      position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, type TEXT NOT NULL, project TEXT, session TEXT NOT NULL,
      created_at BIGINT NOT NULL, tags TEXT NOT NULL, title TEXT NOT NULL, terms TEXT NOT NULL, content TEXT NOT NULL
    )`,
    ...dialect.termIndex("nodes"),
    "CREATE TABLE node_tags (tag TEXT NOT NULL, node BIGINT NOT NULL, PRIMARY KEY (tag, node))",
    `CREATE TABLE edges (
      source BIGINT NOT NULL, relation TEXT NOT NULL, target BIGINT NOT NULL, PRIMARY KEY (source, relation, target)
    )`,
    "CREATE INDEX edges_by_target ON edges (target)",
  ],
]

export const columns = `position, id, type, title, content, tags, project, created_at AS "createdAt"`

export interface NodeRow extends Omit<KnowledgeNode, "tags" | "project"> {
  readonly position: number
  readonly tags: string
  readonly project: string | null
}

export const nodeOf = ({ id, type, title, content, tags, project, createdAt }: NodeRow): KnowledgeNode => ({
  id,
  type,
  title,
  content,
  tags: JSON.parse(tags),
  project: project ?? undefined,
  createdAt,
})
