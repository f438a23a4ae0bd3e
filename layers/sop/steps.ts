import type { SopStep } from "../../services/Sop.ts"
import { bullets } from "./bullets.ts"

const numbered = /^(\d+)[.)]\s+(.*)$/
const boldTitle = /^\*\*(.+?)\*\*\s*[—–:-]?\s*(.*)$/
const setting = /^[*`]*([a-z]+(?:[ _-][a-z]+)?)[*`]*\s*:(?:\*\*|`(?=\s))?\s*(.*)$/i

/** Reads the numbered list under `## Steps`. */
export const parseSteps = (markdown: string) => {
  const steps: Array<SopStep> = []
  const errors: Array<string> = []
  const warnings: Array<string> = []
  let [isInSteps, isInFence, margin] = [false, false, Infinity]

  const amend = (change: (step: SopStep) => Partial<SopStep>) => {
    const step = steps.at(-1)
    if (step) steps[steps.length - 1] = { ...step, ...change(step) }
  }
  const addText = (text: string) => amend(({ body }) => ({ body: body === "" ? text : `${body}\n${text}` }))

  /** False when it is only prose. */
  const applySetting = (text: string, place: string) => {
    const [, written = "", value = ""] = setting.exec(text) ?? []
    const read = bullets.get(written.toLowerCase().replace(/[ -]/, "_"))
    if (!read) {
      if (/^[a-z]+[_-][a-z]+$/.test(written))
        warnings.push(`${place}: "${written}" is no setting, so it is read as text.`)
      return false
    }
    try {
      amend((step) => read(value.replace(/^`(.*)`$/, "$1"), step))
    } catch (error) {
      // "- Output: a short summary" is a sentence, not a schema.
      if (/^[A-Z][a-z]+$/.test(written) && /^\w+ \w/.test(value)) return false
      errors.push(`${place}: ${written}: ${error instanceof Error ? error.message : String(error)}`)
    }
    return true
  }

  for (const [index, line] of markdown.split(/\r\n?|\n/).entries()) {
    const [text, place] = [line.trim(), `SOP.md:${index + 1}`]
    const isFence = /^(```[^`]*$|~~~)/.test(text)
    if (isFence) isInFence = !isInFence
    const indent = line.replaceAll("\t", "    ").search(/\S/)
    const item = indent <= margin + 1 ? numbered.exec(text) : null
    if (isInFence || isFence) {
      if (isInSteps) addText(line.trimEnd())
    } else if (/^##?\s/.test(text) && indent < 2) {
      isInSteps = /^##\s+steps\s*:?$/i.test(text)
    } else if (isInSteps && !item && steps.length === 0) {
      if (text !== "") warnings.push(`${place}: this comes before the first step, and is not used.`)
    } else if (isInSteps && item) {
      margin = Math.min(margin, indent)
      const [, written, rest = ""] = item
      const number = steps.length + 1
      if (written !== "1" && Number(written) !== number)
        warnings.push(`${place}: this is step ${number}, not ${written}.`)
      const [, title = rest, body = ""] = boldTitle.exec(rest) ?? []
      steps.push({ number, title, body: "", kind: "execute" })
      for (const part of body.startsWith("kind:") ? body.split(" / ") : [body]) {
        if (!(body.startsWith("kind:") && applySetting(part, place))) addText(part)
      }
    } else if (isInSteps && text !== "" && !(/^[-*+•]\s/.test(text) && applySetting(text.slice(1).trim(), place))) {
      addText(text)
    }
  }
  if (isInFence) errors.push("SOP.md: a code fence is never closed.")
  if (steps.length === 0) errors.push('SOP.md: there is no numbered list under a "## Steps" heading.')
  return { steps, errors, warnings }
}
