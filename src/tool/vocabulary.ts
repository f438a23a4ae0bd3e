import { stemmer } from "stemmer"

export const stopWords: ReadonlySet<string> = new Set(
  `a an the and or but of to in on at by for from with into about as is are was were be been it its this that these those
  i me my we us our you your they them their he she please can could would should will do does did want need like
  have has had which what how so if then than there here some any s t just also up out`.split(/\s+/),
)

/** Words that people use for the same thing. A request that has one also finds the tools that have another. */
const groups = `
  delete remove erase forget purge wipe drop clear
  create add make new
  list show enumerate
  find search lookup look locate query
  update edit change modify amend correct patch
  cancel stop abort kill halt
  run execute start trigger launch fire
  send post message tell notify ping
  folder directory dir
  image picture photo png jpeg jpg illustration drawing draw logo
  schedule cron reminder remind recurring daily weekly hourly every later tomorrow morning timer
  memory remember memorise note fact
  session conversation chat transcript
  history past previous earlier log
  web internet online google news
  url link website site page webpage
  http api rest endpoint request
  email mail inbox mailbox imap
  calculate calculator compute math arithmetic sum average percent multiply divide
  weather forecast rain temperature snow sunny wind umbrella
  agent subagent helper worker assistant child delegate
  model llm provider
  human person operator owner someone user
  ask question confirm clarify
  issue ticket bug
  procedure sop runbook playbook workflow
  task todo plan step checklist
  screen desktop display monitor screenshot
  backup snapshot restore
  poll vote survey
  reaction emoji react thumbs
  cost spend bill billing price
  security vulnerability cve incident
  board microcontroller firmware chip hardware
  export dump
  download save fetch
  document file pdf
  repository repo project
  success succeed outcome result
  status progress state check`

const kin = new Map<string, ReadonlyArray<string>>()
for (const line of groups.trim().split("\n")) {
  const stems = line
    .trim()
    .split(" ")
    .map((word) => stemmer(word))
  for (const stem of stems) kin.set(stem, [...(kin.get(stem) ?? []), ...stems])
}

export const kinOf = (stem: string): ReadonlyArray<string> => kin.get(stem) ?? []
