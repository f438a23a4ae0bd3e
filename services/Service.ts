/**
 * A tag states its kind with `static readonly serviceKind`, and the services behind it with `static readonly reaches`.
 * A tag that states neither, such as an embedder's own, is a request service that reaches nothing.
 */
export type ServiceKind = "request" | "kernel" | "host"

/** The part of a `Context.Tag` or `Effect.Service` that the kernel reads. */
export interface ServiceTag {
  readonly key: string
  readonly Identifier: unknown
  readonly serviceKind?: ServiceKind
  readonly reaches?: ReadonlyArray<ServiceTag>
}

export const serviceName = (tag: ServiceTag): string => tag.key.replace(/^chela\//, "")

/** The names of these services and of all that they reach, at any depth. */
export const reachOf = (tags: ReadonlyArray<ServiceTag>): ReadonlyArray<string> => {
  const found = new Set(tags)
  for (const tag of found) for (const next of tag.reaches ?? []) found.add(next)
  return [...found].map(serviceName)
}
