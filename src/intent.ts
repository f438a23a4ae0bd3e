export { type Chain, type Trust, verifyChain } from "./tools/intent/chain.ts"
export { IntentError } from "./tools/intent/credentials.ts"
export * from "./tools/intent/issuance.ts"
