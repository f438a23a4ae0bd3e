import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { currentCaller } from "../../../services/Caller.ts"
import { sopConfig } from "../../../services/config/sop.ts"
import { newId } from "../../../services/Id.ts"
import { principalOf } from "../../../services/Principal.ts"
import { mask, Redactor } from "../../../services/Redactor.ts"
import { SopError, type SopProposal } from "../../../services/Sop.ts"
import { SopStore } from "../../../services/SopStore.ts"
import { SopWorkshop } from "../../../services/SopWorkshop.ts"
import { isOwnedBy } from "./admission.ts"
import { validated } from "./validate.ts"

const legalName = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u
const longestFile = 200_000

const refuse = (message: string) => new SopError({ message })

const plainManifest = (name: string, description: string) =>
  `[sop]\nname = "${name}"\ndescription = ${JSON.stringify(description)}\n\n[[triggers]]\ntype = "manual"\n`

export const makeWorkshop = (store: SopStore["Type"], redact: (text: string) => string): SopWorkshop["Type"] => {
  const currentConfig = Effect.map(currentCaller, ({ generation }) => sopConfig.of(generation))

  const proposals = Effect.fnUntraced(function* () {
    const caller = yield* currentCaller
    return (yield* store.proposals(caller.owner)).filter((each) => isOwnedBy(each, caller))
  })

  const inspect = Effect.fnUntraced(function* (id: string) {
    return (yield* proposals()).find((each) => each.id === id) ?? (yield* refuse(`There is no proposal "${id}".`))
  })

  return {
    proposals,
    inspect,
    propose: Effect.fnUntraced(function* (name, description, { toml, markdown }) {
      if (!legalName.test(name)) return yield* refuse("A procedure's name has up to 64 letters, digits, _ or -.")
      const config = yield* currentConfig
      const folder = (yield* store.folders(config)).find((each) => each.name === name)?.folder ?? name
      const replaces = yield* store.files(config, folder)
      const files = { toml: toml ?? (replaces?.toml || plainManifest(name, description)), markdown }
      const texts = [files.toml, markdown]
      if (texts.some((text) => text.length > longestFile))
        return yield* refuse(`A file is limited to ${longestFile} characters.`)
      if (texts.some((text) => redact(text).includes(mask)))
        return yield* refuse("A procedure must hold no secret, masked or not.")
      const parsed = yield* store.parse(config, folder, files)
      const errors = validated([parsed], config, []).flatMap((each) => each.errors)
      if (errors.length > 0) return yield* refuse(errors.join("\n"))
      if (parsed.name !== name) return yield* refuse(`SOP.toml names it "${parsed.name}", not "${name}".`)
      const proposal: SopProposal = {
        id: newId("proposal"),
        principal: principalOf(yield* currentCaller),
        createdAt: yield* Clock.currentTimeMillis,
        status: "pending",
        name,
        description,
        folder,
        files,
        replaces,
      }
      return yield* Effect.as(store.saveProposal(proposal), proposal)
    }),
    settle: Effect.fnUntraced(function* (id, status, reason) {
      const proposal = yield* inspect(id)
      if (proposal.status !== "pending") return yield* refuse(`That proposal is ${proposal.status}.`)
      if (status === "applied") {
        if (proposal.principal.audience !== "personal")
          return yield* refuse("Only the Personal audience may change procedures.")
        const config = yield* currentConfig
        if (JSON.stringify(yield* store.files(config, proposal.folder)) !== JSON.stringify(proposal.replaces)) {
          return yield* refuse(`${proposal.name} has changed since this was proposed. Propose it again.`)
        }
        yield* store.install(config, proposal.folder, proposal.files)
      }
      const settled = { ...proposal, status, reason }
      return yield* Effect.as(store.saveProposal(settled), settled)
    }),
  }
}

export const layer: Layer.Layer<SopWorkshop, never, SopStore | Redactor> = Layer.effect(
  SopWorkshop,
  Effect.zipWith(SopStore, Redactor, (store, { redact }) => makeWorkshop(store, redact)),
)
