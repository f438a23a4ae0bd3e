import { mask } from "../../services/Redactor.ts"

/** Only shapes that ordinary text and code never have, since a mask in the wrong place hides what the model needs. */
const tokens = new RegExp(
  `\\b(?:${[
    /sk-(?:ant|proj|svcacct|or-v1)-[\w-]{32,400}/,
    /[sr]k_live_\w{20,200}/,
    /gh[pousr]_\w{36,255}/,
    /github_pat_\w{60,255}/,
    /glpat-[\w-]{20,200}/,
    /xox[abprs]-\d[\w-]{24,200}/,
    /(?:npm|gsk|hf)_[A-Za-z0-9]{34,100}/,
    /AIza[\w-]{35}/,
  ]
    .map(({ source }) => source)
    .join("|")})`,
  "g",
)

const privateKey = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:(?!-----)[^]){1,16384})/g
const keyLine = /(?<!\\)[A-Za-z0-9+/=]{60,}/g

/** Masks keys that Chela was never told of. Lines stay where they were. */
export const maskShapes = (text: string): string => {
  const masked = text.replace(tokens, mask)
  return masked.includes("PRIVATE KEY-----")
    ? masked.replace(privateKey, (_, begin: string, body: string) => begin + body.replace(keyLine, mask))
    : masked
}

const secretName = /(^|_)((API_?|ACCESS_|PRIVATE_|SECRET_)KEY|SECRET|TOKEN|PASSWORD|PASSWD)(_\d+)?$/i
/** Such as `postgres` or `changeme`, which would be masked wherever it occurs. */
const plainWord = /^[A-Za-z][a-z]{0,14}$/

/** What is, by its variable's name or its place in an address, a secret. */
export const secretsIn = (environment: Readonly<Record<string, string | undefined>>): ReadonlyArray<string> =>
  Object.entries(environment)
    .map(([name, value = ""]) => (secretName.test(name) ? value.trim() : passwordIn(value)))
    .filter((value) => value !== "" && !plainWord.test(value))

const passwordIn = (address: string): string => (address.includes("@") && URL.parse(address)?.password) || ""

/** The part of its base64 that is the same whatever surrounds it, at each of the three alignments. */
const inBase64 = (secret: string) =>
  [0, 1, 2].map((skip) => {
    const bytes = Buffer.from(secret).subarray(skip)
    return bytes.toString("base64", 0, bytes.length - (bytes.length % 3))
  })

/** How a secret turns up in output: as it is, escaped for JSON or a URL, in base64, or a long line at a time. */
export const spellingsOf = (secret: string): ReadonlyArray<string> => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(Buffer.from(secret).toString()),
  ...inBase64(secret),
  ...(secret.match(/[\w+/=-]{32,}/g) ?? []),
]
