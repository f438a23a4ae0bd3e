import type { Email } from "postal-mime"

/** The sender can put any text into the comments and quoted strings of the server's own header. */
const withoutAsides = (header: string) => {
  let [kept, depth, isQuoted] = ["", 0, false]
  for (const char of header.replaceAll(/\\./g, "")) {
    if (char === '"' && depth === 0) isQuoted = !isQuoted
    else if (char === "(" && !isQuoted) depth++
    else if (char === ")" && !isQuoted && depth > 0) depth--
    else if (depth === 0 && !isQuoted) kept += char
  }
  return kept.toLowerCase()
}

/**
 * The address that a mail is from, if the receiving server vouches for it by DMARC (RFC 8601).
 * Only the topmost verdict is that server's: any below it came with the mail.
 */
export const vouchedSender = (
  { from, headers }: Pick<Email, "from" | "headers">,
  server: string,
): string | undefined => {
  const valuesOf = (name: string) => headers.filter(({ key }) => key === name).map(({ value }) => value)
  const address = from?.address?.toLowerCase() ?? ""
  const [, domain, ...more] = address.split("@")
  const [written = "", ...otherFroms] = valuesOf("from")
  if (!domain || more.length > 0 || otherFroms.length > 0 || withoutAsides(written).split("@").length !== 2)
    return undefined
  const [author, ...results] = withoutAsides(valuesOf("authentication-results")[0] ?? "")
    .split(";")
    .map((part) => part.trim().split(/\s+/))
  const verdicts = results.filter(([method]) => method?.startsWith("dmarc="))
  const passes = (words: ReadonlyArray<string>) => words[0] === "dmarc=pass" && words.includes(`header.from=${domain}`)
  return author?.[0] === server.toLowerCase() && verdicts.length > 0 && verdicts.every(passes) ? address : undefined
}

/** Answering an out-of-office reply or a list could go on for ever. */
export const isAutomatic = ({ headers }: Pick<Email, "headers">): boolean =>
  headers.some(
    ({ key, value }) =>
      (key === "auto-submitted" && !/^no\b/i.test(value)) ||
      (key === "precedence" && /^(bulk|junk|list|auto_reply)/i.test(value)) ||
      key === "list-id",
  )
