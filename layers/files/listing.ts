import type { FolderEntry, Listing, ListRange } from "../../services/Workspace.ts"

const byKindAndName = (a: FolderEntry, b: FolderEntry) =>
  Number(b.kind === "folder") - Number(a.kind === "folder") || (a.name < b.name ? -1 : 1)

export const listingOf = (
  all: ReadonlyArray<FolderEntry>,
  { skip = 0, limit = Infinity }: ListRange = {},
): Listing => ({
  entries: all.toSorted(byKindAndName).slice(skip, skip + limit),
  total: all.length,
})
