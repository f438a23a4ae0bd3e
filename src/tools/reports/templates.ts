import * as Schema from "effect/Schema"
import { bullets } from "../kit/text.ts"

const languages = ["en", "de", "fr", "it"] as const
export const Language = Schema.optional(Schema.Literal(...languages))

/** In the order of `languages`. */
const headings = {
  weekly_status: ["Weekly status", "Wochenstatus", "Point hebdomadaire", "Stato settimanale"],
  sprint_review: ["Sprint review", "Sprint-Review", "Revue de sprint", "Revisione dello sprint"],
  risk_register: ["Risk register", "Risikoregister", "Registre des risques", "Registro dei rischi"],
  milestone_report: ["Milestone report", "Meilensteinbericht", "Rapport des jalons", "Rapporto sulle milestone"],
  period: ["Period", "Zeitraum", "Période", "Periodo"],
  sprint_dates: ["Dates", "Zeitraum", "Dates", "Date"],
  completed: ["Completed", "Erledigt", "Terminé", "Completato"],
  in_progress: ["In progress", "In Arbeit", "En cours", "In corso"],
  blocked: ["Blocked", "Blockiert", "Bloqué", "Bloccato"],
  next_steps: ["Next steps", "Nächste Schritte", "Prochaines étapes", "Prossimi passi"],
  notes: ["Notes", "Anmerkungen", "Remarques", "Note"],
  velocity: ["Velocity", "Velocity", "Vélocité", "Velocità"],
  risks: ["Risks", "Risiken", "Risques", "Rischi"],
  mitigations: ["Mitigations", "Gegenmaßnahmen", "Mesures d’atténuation", "Mitigazioni"],
  milestones: ["Milestones", "Meilensteine", "Jalons", "Milestone"],
  status: ["Status", "Status", "État", "Stato"],
}

/** The sections of each. All also take `project_name`. */
export const templates = {
  weekly_status: ["period", "completed", "in_progress", "blocked", "next_steps", "notes"],
  sprint_review: ["sprint_dates", "completed", "in_progress", "blocked", "velocity"],
  risk_register: ["period", "risks", "mitigations"],
  milestone_report: ["milestones", "status", "next_steps"],
} as const

export type Variables = Readonly<Record<string, string | number | ReadonlyArray<string> | undefined>>

/** Markdown. A section without a value is left out. */
export const render = (
  template: keyof typeof templates,
  variables: Variables,
  language: (typeof languages)[number] = "en",
) => {
  const heading = (key: keyof typeof headings) => headings[key][languages.indexOf(language)]
  const text = (value: Variables[string]) => (typeof value === "object" ? bullets(value) : String(value ?? ""))
  const title = [heading(template), text(variables["project_name"])].filter(Boolean).join(": ")
  const sections = templates[template].flatMap((key) =>
    text(variables[key]) ? `## ${heading(key)}\n\n${text(variables[key])}` : [],
  )
  return [`# ${title}`, ...sections].join("\n\n")
}
