import * as Effect from "effect/Effect"
import { AgentConfig } from "../../../services/AgentConfig.ts"
import { verifiableIntentConfig } from "../../../services/config/intent.ts"
import * as Tool from "../../tool/Tool.ts"
import { settingsOf } from "../kit/settings.ts"
import { Chain, verifyChain } from "./chain.ts"

export default Tool.make({
  name: "vi_verify",
  description: "Verify a Verifiable Intent credential chain, and that its purchase is within the user's mandate.",
  input: Chain,
  needs: [AgentConfig],
  gates: [{ key: "verifiable_intent.enabled" }, { key: "verifiable_intent.issuers" }],
  readOnly: true,
  run: (chain) =>
    Effect.gen(function* () {
      const data = yield* verifyChain(chain, yield* settingsOf(verifiableIntentConfig))
      const broken = data.constraints.flatMap(({ type, violation }) => (violation ? `${type}: ${violation}` : []))
      return { data, error: broken.length > 0 ? `The mandate is not shown to be kept. ${broken.join(" ")}` : undefined }
    }),
})
