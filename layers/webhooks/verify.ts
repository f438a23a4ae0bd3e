import { createHmac } from "node:crypto"
import type { RouteSettings } from "../../services/Webhooks.ts"
import { isSameSecret } from "../digest.ts"

/** By lower-case name. */
export type Headers = Readonly<Record<string, string | undefined>>

const usual = { signature: "x-webhook-signature", prefix: "", event: "x-webhook-event", delivery: "x-webhook-delivery" }

const defaults: Readonly<Record<RouteSettings["verification"], typeof usual>> = {
  hmac: usual,
  hmac_timestamped: usual,
  header_secret: { ...usual, signature: "x-webhook-secret" },
  github: {
    signature: "x-hub-signature-256",
    prefix: "sha256=",
    event: "x-github-event",
    delivery: "x-github-delivery",
  },
  stripe: { ...usual, signature: "stripe-signature" },
}

/** The values of a route's headers in one request. */
export const statedIn = (route: RouteSettings, headers: Headers) => {
  const names = defaults[route.verification]
  const valueOf = (name: string) =>
    (Object.hasOwn(headers, name.toLowerCase()) && headers[name.toLowerCase()]?.trim()) || undefined
  return {
    signature: valueOf(route.signatureHeader ?? names.signature),
    event: valueOf(route.eventHeader ?? names.event),
    delivery: valueOf(route.deliveryHeader ?? names.delivery),
  }
}

export const isTimestamped = ({ verification }: RouteSettings): boolean =>
  verification === "hmac_timestamped" || verification === "stripe"

const fieldsOf = (signature: string, name: string) =>
  signature
    .split(",")
    .flatMap((field) => (field.trim().startsWith(`${name}=`) ? field.trim().slice(name.length + 1) : []))

export const timestampOf = (signature: string): string => fieldsOf(signature, "t")[0] ?? ""

/** One kind never falls back to another. */
export const isAuthentic = (
  route: RouteSettings,
  secret: string,
  signature: string,
  body: Uint8Array,
  now: number,
): boolean => {
  if (route.verification === "header_secret") return isSameSecret(signature, secret)
  const signed = (lead: string) => createHmac("sha256", secret).update(lead).update(body).digest("hex")
  if (!isTimestamped(route)) {
    const prefix = route.signaturePrefix ?? defaults[route.verification].prefix
    return signature.startsWith(prefix) && isSameSecret(signature.slice(prefix.length).toLowerCase(), signed(""))
  }
  const timestamp = timestampOf(signature)
  const expected = signed(`${timestamp}.`)
  // A sender that is changing its secret signs with both.
  return (
    Math.abs(now / 1000 - Number(timestamp)) <= (route.toleranceSecs ?? 300) &&
    fieldsOf(signature, "v1").some((each) => isSameSecret(each.toLowerCase(), expected))
  )
}
