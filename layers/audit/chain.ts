import { hash } from "node:crypto"
import type { Receipt, ReceiptFacts } from "../../services/Receipt.ts"
import type { Signer } from "./Signer.ts"

const maxInputChars = 500

export const digest = (text: string): string => hash("sha256", text, "base64url")

/** The fields are hashed as a JSON array in this order. It is part of the stored format. */
export const hashOf = (receipt: Omit<Receipt, "hash" | "signature">): string =>
  digest(
    JSON.stringify([
      receipt.previous,
      receipt.session,
      receipt.index,
      receipt.at,
      receipt.callId,
      receipt.tool,
      receipt.origin,
      receipt.owner,
      receipt.audience,
      receipt.authority,
      receipt.outcome,
      receipt.input,
      receipt.inputHash,
      receipt.outputHash,
    ]),
  )

/** Gives the function that adds a link to a session's chain, which so far ends at `last`. */
export const extendChain = (session: string, last: Receipt | undefined, signer: Signer["Type"], now: () => number) => {
  let index = last?.index ?? 0
  let previous = last?.hash ?? ""
  return (facts: ReceiptFacts, output: string): Receipt => {
    const receipt = {
      session,
      index: ++index,
      at: now(),
      ...facts,
      input: facts.input.slice(0, maxInputChars),
      inputHash: digest(facts.input),
      outputHash: digest(output),
      previous,
      hash: "",
      signature: "",
    }
    receipt.hash = previous = hashOf(receipt)
    receipt.signature = signer.sign(previous)
    return receipt
  }
}
