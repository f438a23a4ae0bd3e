import { proxyConfig } from "../../services/config/network.ts"
import type { Generation } from "../../services/config/Section.ts"
import { hostOf, isLoopback, listsDomain } from "./addresses.ts"

const covers = (pattern: string, service: string) =>
  pattern.endsWith("*") ? service.startsWith(pattern.slice(0, -1)) : pattern === service

/** The proxy that this request goes through, if any. */
export const proxyFor = (url: URL, service: string | undefined, generation: Generation): string | undefined => {
  const config = proxyConfig.of(generation)
  // A proxy's loopback is another machine's.
  if (!config.enabled || isLoopback(hostOf(url))) return undefined
  if (config.scope === "services" && !config.services.some((each) => covers(each, service ?? ""))) return undefined
  const inherited = (name: string) =>
    (config.scope === "environment" && (process.env[name] || process.env[name.toUpperCase()])) || undefined
  if (listsDomain([...config.no_proxy, ...(inherited("no_proxy")?.split(",") ?? [])], url)) return undefined
  const key = url.protocol === "https:" ? "https_proxy" : "http_proxy"
  return config[key] ?? config.all_proxy ?? inherited(key) ?? inherited("all_proxy")
}
