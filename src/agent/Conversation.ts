import type { Notes } from "../../services/Caller.ts"
import type { JournalEvent, Letter, OpenSession, SessionHeader, SessionLog } from "../../services/Journal.ts"
import type { Message, ToolCall, ToolMessage } from "../../services/Message.ts"
import type { ReceiptFacts } from "../../services/Receipt.ts"
import { neverFinished, outcomeUnknown, record } from "../tool/record.ts"

/** A session's state: the fold of its journal. Everything added through `log` is folded in as well. */
export class Conversation {
  readonly header: SessionHeader
  readonly log: SessionLog
  readonly notes: Notes
  /** A reply's results join it together and in call order, however they finished. */
  readonly messages: Array<Message> = []
  readonly callIds = new Set<string>()
  private readonly noted = new Map<string, unknown>()
  private readonly intents = new Map<string, Omit<ReceiptFacts, "outcome">>()
  private readonly results = new Map<string, ToolMessage>()
  private awaited: ReadonlyArray<ToolCall> = []

  constructor({ header, events, log }: OpenSession) {
    this.header = header
    for (const event of events) this.apply(event)
    this.log = {
      ...log,
      append: (event) => log.append(this.apply(event)),
      commit: (event) => log.commit(this.apply(event)),
    }
    this.notes = {
      get: (key) => this.noted.get(key),
      set: (key, value) => this.log.append({ type: "note", key, value }),
    }
  }

  takeIn(letters: ReadonlyArray<Letter>): void {
    for (const { type, key, text } of letters) {
      const by = type === "notice" ? "runtime" : undefined
      this.log.append({ type: "user", message: { role: "user", text }, by, letter: key })
    }
  }

  /** Gives a result to every call that a crash or a cancellation left without one. None is run again. */
  closeOpenCalls(): void {
    for (const facts of this.intents.values()) record(this.log, { ...facts, outcome: "unknown" }, outcomeUnknown)
    const { owner, audience } = this.header
    for (const { id: callId, name: tool, arguments: input } of this.awaited.filter(({ id }) => !this.results.has(id))) {
      const facts = { callId, tool, input, owner, audience, authority: "none" }
      record(this.log, { ...facts, origin: "model", outcome: "interrupted" }, neverFinished)
    }
  }

  private apply(event: JournalEvent): JournalEvent {
    switch (event.type) {
      case "user": {
        const { message, context } = event
        this.messages.push(context ? { ...message, text: `${message.text}\n\n${context}` } : message)
        break
      }
      case "assistant":
        this.messages.push(event.message)
        this.awaited = event.message.calls
        for (const { id } of this.awaited) this.callIds.add(id)
        break
      case "intent":
        this.intents.set(event.facts.callId, event.facts)
        break
      case "result":
        this.settle(event.message)
        break
      case "note":
        if (event.value === undefined) this.noted.delete(event.key)
        else this.noted.set(event.key, event.value)
        break
      case "ended":
        break
    }
    return event
  }

  private settle(result: ToolMessage): void {
    this.intents.delete(result.callId)
    // The result of a call that a tool made is on record, but is no part of the history.
    if (!this.awaited.some(({ id }) => id === result.callId)) return
    this.results.set(result.callId, result)
    if (this.results.size < this.awaited.length) return
    this.messages.push(...this.awaited.flatMap(({ id }) => this.results.get(id) ?? []))
    this.results.clear()
    this.awaited = []
  }
}
