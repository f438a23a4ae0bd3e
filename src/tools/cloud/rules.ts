import * as Predicate from "effect/Predicate"
import type { Place, Resource } from "./resources.ts"

interface Found {
  readonly key: string
  readonly value: unknown
  readonly place: Place
}

/** Gives the places that break a rule. */
type Check = (node: Found) => ReadonlyArray<Found>

const children = ({ value, place, key }: Found): ReadonlyArray<Found> =>
  Array.isArray(value)
    ? value.flatMap((item, index) => children({ key, value: item, place: [...place, index] }))
    : Object.entries(Predicate.isRecord(value) ? value : {}).map(([name, item]) => ({
        key: name,
        value: item,
        place: [...place, name],
      }))

const itemsOf = (node: Found): ReadonlyArray<Found> =>
  Array.isArray(node.value)
    ? node.value.map((value, index) => ({ ...node, value, place: [...node.place, index] }))
    : [node]

const below = (node: Found): ReadonlyArray<Found> => children(node).flatMap((child) => [child, ...below(child)])

/** Values at any depth. Case and underscores are ignored, so one name serves Terraform and CloudFormation. */
const named = (node: Found, names: string) => {
  const pattern = new RegExp(`^(${names})$`, "i")
  return below(node)
    .filter(({ key }) => pattern.test(key.replaceAll("_", "")))
    .flatMap(itemsOf)
}

const scalar = ({ value }: Found) => (Predicate.isObject(value) ? "${}" : String(value))

/** An expression never matches, and so is never reported. */
const is =
  (names: string, pattern: RegExp): Check =>
  (node) =>
    named(node, names).filter((found) => !scalar(found).includes("${") && pattern.test(scalar(found)))
const lacks =
  (names: string): Check =>
  (node) =>
    named(node, names).length === 0 ? [node] : []
const either =
  (...checks: ReadonlyArray<Check>): Check =>
  (node) =>
    checks.flatMap((check) => check(node))
const all =
  (first: Check, ...rest: ReadonlyArray<Check>): Check =>
  (node) =>
    rest.every((check) => check(node).length > 0) ? first(node) : []
const within =
  (names: string, check: Check): Check =>
  (node) =>
    named(node, names).flatMap(check)
const on = (names: string) => is(names, /^true$/i)
const off = (names: string) => is(names, /^false$/i)
const notOn = (names: string) => either(lacks(names), off(names))

const anyone = is(
  "cidrblocks|ipv6cidrblocks|cidrip|cidripv[46]|sourceranges|sourceaddressprefix",
  /^(0\.0\.0\.0\/0|::\/0|\*|Internet)$/,
)
const beyondWeb: Check = (node) => {
  const ports = named(node, "fromport|toport|ports|destinationportranges?").map(scalar)
  const isWeb = ports.length > 0 && ["80", "443"].some((port) => ports.every((each) => each === port))
  const isListed =
    ports.length > 0 && named(node, "fromport").length === 0 && ports.every((port) => /^(80|443)$/.test(port))
  const isExempt = is("type|direction|access|protocol|ipprotocol", /^(egress|outbound|deny|icmp)$/i)(node).length > 0
  return isWeb || isListed || isExempt || named(node, "deny").length > 0 || ports.some((port) => port.includes("${"))
    ? []
    : [node]
}
const openIngress = all(anyone, beyondWeb)
const allowsAll = all(is("actions?", /^\*$/), is("effect", /^Allow$/))
const allowsAllInline: Check = (node) =>
  named(node, "policy").filter((policy) =>
    scalar(policy)
      .match(/\{[^{}]*\}/g)
      ?.some((each) => /Action"?\s*[=:]\s*\[?\s*"\*"/.test(each) && each.includes("Allow")),
  )
const secretName = "[a-z]*(password|secretkey|secretaccesskey|clientsecret|apikey|authtoken)"
const literal = /^(?!true$|false$|null$|\{\{|\$\()./
const containers = (check: Check) => within("containers", check)

const workload = /^(Pod|Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob)$/
const server = /^(Deployment|StatefulSet)$/
const database = /^(aws_db_instance|AWS::RDS::DBInstance)$/
/** A replica or a cluster's member takes these settings from its source. */
const primary = lacks(
  "replicatesourcedb|sourcedbinstanceidentifier|dbclusteridentifier|dbsnapshotidentifier|snapshotidentifier",
)

export const severities = ["high", "medium", "low"] as const
export const pillars = ["security", "reliability", "operations", "cost"] as const
type Rule = readonly [(typeof pillars)[number], (typeof severities)[number], types: RegExp, Check, advice: string]

const open = "A port other than 80 or 443 is open to the whole internet. Narrow the source."
const rules: ReadonlyArray<Rule> = [
  [
    "security",
    "high",
    /^(aws_security_group|AWS::EC2::SecurityGroup|azurerm_network_security_group)$/,
    within("ingress|securitygroupingress|securityrule", openIngress),
    open,
  ],
  [
    "security",
    "high",
    /security_group_(ingress_)?rule$|SecurityGroupIngress$|^google_compute_firewall$|^azurerm_network_security_rule$/,
    openIngress,
    open,
  ],
  [
    "security",
    "high",
    /s3_bucket|S3::Bucket/,
    is("acl|accesscontrol", /^public/i),
    "The bucket is public. Serve it through a CDN instead.",
  ],
  [
    "security",
    "medium",
    /s3_.*public_access_block|S3::Bucket/,
    off("blockpublic(acls|policy)"),
    "The block on public access is off.",
  ],
  ["security", "high", /^google_.*iam/, is("members?", /^all(Authenticated)?Users$/), "Anyone is granted this role."],
  [
    "security",
    "high",
    /iam_|IAM::/,
    either(within("statement", allowsAll), allowsAllInline),
    "The policy allows every action. List those that are needed.",
  ],
  [
    "security",
    "high",
    /^(aws_|AWS::)/,
    on("publiclyaccessible"),
    "It has a public address. Keep it in a private subnet.",
  ],
  [
    "security",
    "high",
    /^(aws_|AWS::|azurerm_|google_)/,
    is(secretName, literal),
    "A secret is written in the file. Take it from a secret store.",
  ],
  ["security", "medium", database, all(notOn("storageencrypted"), primary), "Storage is not encrypted."],
  [
    "security",
    "medium",
    /^(aws_ebs_volume|AWS::EC2::Volume)$/,
    notOn("encrypted"),
    "The volume is not encrypted, unless the account's default does it.",
  ],
  [
    "security",
    "medium",
    /^azurerm_/,
    off("httpsonly|httpstrafficonlyenabled|enablehttpstrafficonly"),
    "Plain HTTP is accepted.",
  ],
  ["security", "high", workload, on("privileged|hostnetwork|hostpid|hostipc"), "The pod can take over its node."],
  ["security", "medium", workload, (node) => named(node, "hostpath"), "A folder of the node is mounted."],
  [
    "security",
    "medium",
    workload,
    either(is("runasuser", /^0$/), all(notOn("runasnonroot"), lacks("runasuser"))),
    "It may run as root. Set runAsNonRoot.",
  ],
  [
    "security",
    "high",
    workload,
    within("env", all(is("value", literal), is("name", /(password|secret|token|api_?key)$/i))),
    "A secret is written in the file. Use secretKeyRef.",
  ],
  ["security", "high", /RoleBinding$/, within("roleref", is("name", /^cluster-admin$/)), "It grants cluster-admin."],
  ["reliability", "high", database, is("backupretentionperiod", /^0$/), "Backups are off."],
  ["reliability", "medium", database, all(notOn("multiaz"), primary), "It runs in one availability zone."],
  [
    "reliability",
    "medium",
    /^aws_(db_instance|rds_cluster)$/,
    on("skipfinalsnapshot"),
    "Deleting it leaves no snapshot.",
  ],
  ["reliability", "low", /^Deployment$/, is("replicas", /^1$/), "One replica means downtime whenever its node goes."],
  [
    "reliability",
    "medium",
    server,
    containers(lacks("readinessprobe")),
    "Without a readiness probe it gets traffic before it can serve.",
  ],
  ["reliability", "medium", workload, containers(lacks("limits")), "The container has no resource limits."],
  [
    "operations",
    "medium",
    workload,
    containers(is("image", /:latest$|(^|\/)[^:@/]+$/)),
    "The image is not pinned to a version.",
  ],
  [
    "cost",
    "low",
    /^(aws_cloudwatch_log_group|AWS::Logs::LogGroup)$/,
    lacks("retentionindays"),
    "Logs are kept, and billed, for ever.",
  ],
  [
    "cost",
    "low",
    /^(aws_|AWS::)/,
    is("type|volumetype|storagetype", /^gp2$/),
    "gp3 is the newer and usually cheaper volume type.",
  ],
  [
    "cost",
    "low",
    /^(aws_|AWS::)/,
    is("instancetype|(db)?instanceclass", /^(db\.)?(t[12]|[mcr][1-4])\./),
    "An older instance generation. A current one gives more for the price.",
  ],
]

export const ruleCount = rules.length

export const findingsOf = ({ file, type, name, body, lineOf }: Resource) =>
  rules.flatMap(([pillar, severity, types, check, advice]) =>
    (types.test(type) ? check({ key: "", value: body, place: [] }) : []).map(({ place }) => ({
      file,
      line: lineOf(place),
      resource: `${type} ${name}`,
      pillar,
      severity,
      advice,
    })),
  )
