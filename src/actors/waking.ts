import type { Generation } from "../../services/config/Section.ts"
import { underPosture } from "../../services/config/security.ts"
import type { Principal } from "../../services/Principal.ts"
import { afterCommand } from "../../services/unattended.ts"
import type { Conversation } from "../agent/Conversation.ts"

/** Notices wait behind a parked call, and wake no child. */
const senderOf = ({ mailbox, parked, header }: Conversation) => {
  const isStopped = mailbox.all.some(({ type }) => type === "stop")
  if (parked.size > 0) return [...parked.values()].find(({ id }) => isStopped || mailbox.get(id))?.principal
  return header.kind === "child" ? undefined : mailbox.notes.find(({ wake }) => wake)?.principal
}

/** Whose rights the mail asks a turn for. If it can have none, it stops asking. */
export const wakerOf = (conversation: Conversation, generation: Generation): Principal | undefined => {
  const { mailbox, parked, log } = conversation
  const open = new Set([...parked.values()].map(({ id }) => id))
  for (const { type, key } of mailbox.all) {
    const isMoot = type === "stop" ? open.size === 0 : type === "answer" && !open.has(key)
    if (isMoot) log.append({ type: "dismissed", letter: key })
  }
  const sender = senderOf(conversation)
  if (!sender) mailbox.hush()
  // The posture may have dropped since the letter was sent.
  return sender && underPosture(afterCommand(sender), generation)
}
