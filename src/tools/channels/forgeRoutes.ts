import type { HttpMethod } from "../../../services/Http.ts"

/** A path below the repository with `:field` for each required part, then the fields that are sent. `!` requires one. */
type Route = readonly [method: HttpMethod, path: string, fields?: string]
type Grid = Readonly<Record<string, Route>>

const paging = "per_page page"

const github: Grid = {
  "milestone list": ["GET", "milestones", `state ${paging}`],
  "milestone read": ["GET", "milestones/:number"],
  "milestone create": ["POST", "milestones", "title! description state"],
  "milestone update": ["PATCH", "milestones/:number", "title description state"],
  "milestone delete": ["DELETE", "milestones/:number"],
  "label list": ["GET", "labels", paging],
  "label create": ["POST", "labels", "name! color! description"],
  "label update": ["PATCH", "labels/:name", "new_name color description"],
  "label delete": ["DELETE", "labels/:name"],
  "label add": ["POST", "issues/:number/labels", "labels!"],
  "label remove": ["DELETE", "issues/:number/labels/:name"],
  "issue list": ["GET", "issues", `state labels ${paging}`],
  "issue read": ["GET", "issues/:number"],
  "issue create": ["POST", "issues", "title! body labels milestone"],
  "issue update": ["PATCH", "issues/:number", "title body state labels milestone"],
  "issue close": ["PATCH", "issues/:number", "state"],
  "pull list": ["GET", "pulls", `state ${paging}`],
  "pull read": ["GET", "pulls/:number"],
  "pull files": ["GET", "pulls/:number/files", paging],
  "pull create": ["POST", "pulls", "title! head! base! body draft"],
  "pull update": ["PATCH", "pulls/:number", "title body state base"],
  "pull close": ["PATCH", "pulls/:number", "state"],
  "pull merge": ["PUT", "pulls/:number/merge", "merge_method commit_title commit_message"],
  "review list": ["GET", "pulls/:number/reviews", paging],
  "review create": ["POST", "pulls/:number/reviews", "event! body"],
  "reviewer list": ["GET", "pulls/:number/requested_reviewers"],
  "reviewer request": ["POST", "pulls/:number/requested_reviewers", "reviewers!"],
  "reviewer remove": ["DELETE", "pulls/:number/requested_reviewers", "reviewers!"],
  "comment list": ["GET", "issues/:number/comments", paging],
  "comment create": ["POST", "issues/:number/comments", "body!"],
  "comment delete": ["DELETE", "issues/comments/:comment_id"],
}

/** Gitea knows a label in a path by its id and a draft by its title, and gives all comments at once. */
const gitea: Grid = {
  ...github,
  "label update": ["PATCH", "labels/:label_id", "new_name color description"],
  "label delete": ["DELETE", "labels/:label_id"],
  "label remove": ["DELETE", "issues/:number/labels/:label_id"],
  "issue list": ["GET", "issues?type=issues", `state labels ${paging}`],
  "issue create": ["POST", "issues", "title! body milestone"],
  "issue update": ["PATCH", "issues/:number", "title body state milestone"],
  "pull create": ["POST", "pulls", "title! head! base! body"],
  "pull merge": ["POST", "pulls/:number/merge", "merge_method commit_title commit_message"],
  "reviewer list": ["GET", "pulls/:number"],
  "comment list": ["GET", "issues/:number/comments"],
}

const giteaNames: Readonly<Record<string, string>> = {
  per_page: "limit",
  new_name: "name",
  merge_method: "Do",
  commit_title: "MergeTitleField",
  commit_message: "MergeMessageField",
}

const grids = { github, gitea }
export type Forge = keyof typeof grids

type Value = string | number | boolean | ReadonlyArray<string>
export type Fields = Readonly<Record<string, Value | undefined>>

export interface ForgeRequest {
  readonly method: HttpMethod
  readonly path: string
  readonly values: Readonly<Record<string, Value>>
}

const fieldsOf = ([, path, fields = ""]: Route) => [
  ...(path.match(/(?<=:)\w+/g) ?? []).map((name) => `${name}!`),
  ...(fields.match(/\S+/g) ?? []),
]

export const describeGrid = (forge: Forge): string =>
  `RESOURCE ACTION: fields, of which ! marks the required. All need repo.\n${Object.entries(grids[forge])
    .map(([name, route]) => `${name}: ${fieldsOf(route).join(" ")}`)
    .join("\n")}`

export const isReading = (operation: string): boolean => github[operation]?.[0] === "GET"

/** The request, or what is wrong with the call. A field that would be dropped is an error. */
export const requestFor = (forge: Forge, operation: string, given: Fields): ForgeRequest | string => {
  const route = grids[forge][operation]
  if (!route) return `There is no "${operation}". The action "describe" lists what there is.`
  const [method, path, sent = ""] = route
  const known = fieldsOf(route)
  const missing = known.filter((name) => name.endsWith("!") && given[name.slice(0, -1)] === undefined)
  const extra = Object.keys(given).filter(
    (name) => given[name] !== undefined && !known.some((each) => each.replace("!", "") === name),
  )
  if (missing.length + extra.length > 0)
    return `"${operation}" takes ${known.join(" ")}, of which ! marks the required.`

  const fields: Fields = {
    ...(operation === "pull merge" && { merge_method: "merge" }),
    ...given,
    ...(operation.endsWith(" close") && { state: "closed" }),
    ...(forge === "gitea" && given["event"] === "APPROVE" && { event: "APPROVED" }),
  }
  const values = (sent.match(/\w+/g) ?? []).flatMap((name) => {
    const value = fields[name]
    return value === undefined ? [] : [[(forge === "gitea" && giteaNames[name]) || name, value] as const]
  })
  const filled = path.replaceAll(/:(\w+)/g, (_, name: string) => encodeURIComponent(String(fields[name])))
  return { method, path: filled, values: Object.fromEntries(values) }
}
