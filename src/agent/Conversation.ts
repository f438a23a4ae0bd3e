import type * as Effect from "effect/Effect"
import type { Notes } from "../../services/Caller.ts"
import type {
  JournalEvent,
  OpenSession,
  ParkedCall,
  SessionHeader,
  SessionLog,
  Snapshot,
} from "../../services/Journal.ts"
import type { Message, ToolCall, ToolMessage } from "../../services/Message.ts"
import type { ReceiptFacts } from "../../services/Receipt.ts"
import { addSpent, nothingSpent, spentOn } from "../../services/Spent.ts"
import type { StoreError } from "../../services/StoreError.ts"
import { neverFinished, outcomeUnknown, record } from "../tool/record.ts"
import type { Mailbox } from "./Mailbox.ts"
import { charsOf } from "./size.ts"

const idsKeptInSnapshot = 1000

/** A session's state: the fold of its journal. Everything added through `log` is folded in as well. */
export class Conversation {
  readonly header: SessionHeader
  readonly mailbox: Mailbox
  readonly log: SessionLog
  readonly notes: Notes
  /** A reply's results join it together and in call order, however they finished. */
  readonly messages: Array<Message> = []
  readonly callIds = new Set<string>()
  /** Of the prompts that it has taken. */
  readonly turnIds = new Set<string>()
  /** By call id. */
  readonly parked = new Map<string, ParkedCall>()
  /** The last thing that a person asked for. */
  task = ""
  /** The size of `messages`. */
  chars = 0
  /** The provider's count of the whole request, as of when `messages` had this size. */
  counted: { readonly tokens: number; readonly chars: number } | undefined
  /** Since it was last set back. */
  spent = nothingSpent
  private readonly redact: (text: string) => string
  private noted = new Map<string, unknown>()
  private readonly intents = new Map<string, Omit<ReceiptFacts, "outcome">>()
  private readonly results = new Map<string, ToolMessage>()
  private awaited: ReadonlyArray<ToolCall> = []

  constructor({ header, events, letters, log }: OpenSession, mailbox: Mailbox, redact: (text: string) => string) {
    this.redact = redact
    this.header = header
    this.mailbox = mailbox
    for (const event of events) this.apply(event)
    mailbox.forget()
    mailbox.add(letters)
    const admit = (event: JournalEvent) => {
      // A parked call can also go on because a grant now covers it, or end because its turn does.
      if (event.type === "intent") this.unpark(event.facts.callId)
      if (event.type === "result") this.unpark(event.message.callId)
      if ("letter" in event && event.letter !== undefined) mailbox.drop(event.letter)
      return this.apply(event)
    }
    this.log = {
      ...log,
      append: (event) => log.append(admit(event)),
      commit: (event) => log.commit(admit(event)),
    }
    this.notes = {
      get: (key) => this.noted.get(key),
      set: (key, value) => this.log.append({ type: "note", key, value }),
    }
  }

  /** The calls of the last reply that have no result yet. */
  get openCalls(): ReadonlyArray<ToolCall> {
    return this.awaited.filter(({ id }) => !this.results.has(id))
  }

  /** Those that have one, while others are still open. */
  get settledCalls(): ReadonlyArray<{ readonly call: ToolCall; readonly result: ToolMessage }> {
    return this.awaited.flatMap((call) => {
      const result = this.results.get(call.id)
      return result ? [{ call, result }] : []
    })
  }

  /** Whether its turn waits for answers, and could go on from the journal alone. */
  get isOnlyWaiting(): boolean {
    const canResume = ({ id, callId }: ParkedCall) =>
      this.mailbox.get(id) === undefined && this.awaited.some((call) => call.id === callId)
    return this.intents.size === 0 && this.parked.size > 0 && [...this.parked.values()].every(canResume)
  }

  /** Adds the waiting notices and steering to the history. */
  takeInMail(): void {
    for (const { type, key, text } of this.mailbox.notes) {
      const by = type === "notice" ? "runtime" : undefined
      this.log.append({ type: "user", message: { role: "user", text }, by, letter: key })
    }
  }

  unpark(callId: string): void {
    const id = this.parked.get(callId)?.id
    if (id !== undefined) this.log.append({ type: "unparked", id, letter: id })
  }

  /** Closes what a crash left open, apart from a reply whose calls wait for approval and can still go on. */
  recover(): void {
    this.closeStartedCalls()
    for (const callId of this.parked.keys()) if (!this.awaited.some(({ id }) => id === callId)) this.unpark(callId)
    if (this.parked.size === 0) this.closeOpenCalls()
  }

  /** Gives a result to every call that has none. None is run again. */
  closeOpenCalls(): void {
    this.closeStartedCalls()
    const { owner, audience } = this.header
    for (const { id: callId, name: tool, arguments: input } of this.openCalls) {
      const facts = { callId, tool, input: this.redact(input), owner, audience, authority: "none" }
      record(this.log, { ...facts, origin: "model", outcome: "interrupted" }, neverFinished)
    }
  }

  /** For a turn that ends: none of its calls stays open or parked. */
  abandonCalls(): void {
    this.closeOpenCalls()
    for (const callId of this.parked.keys()) this.unpark(callId)
  }

  /** Replaces the history. Only between steps, when no call is open. */
  snapshot(cause: Snapshot["cause"], messages: ReadonlyArray<Message>): Snapshot {
    const callIds = [...this.callIds].slice(-idsKeptInSnapshot)
    const turnIds = [...this.turnIds].slice(-idsKeptInSnapshot)
    const kept = cause === "reset" ? { task: "", notes: [] } : { task: this.task, notes: [...this.noted] }
    return { type: "snapshot", cause, messages, callIds, turnIds, ...kept }
  }

  /** Forgets the history, the notes and the waiting mail. */
  reset(): Effect.Effect<void, StoreError> {
    this.closeOpenCalls()
    for (const { key } of this.mailbox.all) this.log.append({ type: "dismissed", letter: key })
    return this.log.commit(this.snapshot("reset", []))
  }

  private closeStartedCalls(): void {
    for (const facts of this.intents.values()) record(this.log, { ...facts, outcome: "unknown" }, outcomeUnknown)
  }

  private add(message: Message): void {
    this.messages.push(message)
    this.chars += charsOf(message)
    if (message.role === "assistant") for (const { id } of message.calls) this.callIds.add(id)
  }

  private apply(event: JournalEvent): JournalEvent {
    switch (event.type) {
      case "user": {
        const { message, context, by, letter, turn } = event
        if (turn !== undefined) this.turnIds.add(turn)
        if (by === undefined) this.task = letter === undefined ? message.text : `${this.task}\n\n${message.text}`
        this.add(context ? { ...message, text: `${message.text}\n\n${context}` } : message)
        break
      }
      case "assistant":
        // The output is left out of the count, since most of it may be thinking that is not sent again.
        this.counted = { tokens: event.usage.inputTokens, chars: this.chars }
        this.add(event.message)
        this.awaited = event.message.calls
        this.spent = addSpent(this.spent, spentOn(event))
        break
      case "spent":
        this.spent = addSpent(this.spent, spentOn(event))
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
      case "parked":
        this.parked.set(event.call.callId, event.call)
        break
      case "unparked":
        for (const [callId, { id }] of this.parked) if (id === event.id) this.parked.delete(callId)
        break
      case "snapshot":
        this.messages.length = this.chars = 0
        this.counted = undefined
        this.task = event.task
        this.noted = new Map(event.notes)
        for (const id of event.callIds) this.callIds.add(id)
        for (const id of event.turnIds ?? []) this.turnIds.add(id)
        for (const message of event.messages) this.add(message)
        break
      case "dismissed":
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
    for (const message of this.awaited.flatMap(({ id }) => this.results.get(id) ?? [])) this.add(message)
    this.results.clear()
    this.awaited = []
  }
}
