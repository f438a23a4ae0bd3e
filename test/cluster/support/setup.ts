import type { TestProject } from "vitest/node"
import { startPostgres } from "./postgres.ts"

declare module "vitest" {
  interface ProvidedContext {
    postgres: string
  }
}

export default async (project: TestProject) => {
  const { url, remove } = await startPostgres()
  project.provide("postgres", url)
  return remove
}
