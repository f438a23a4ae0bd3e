// What the scripted model and the runners agree on.
export const MODEL = "scripted"
export const API_KEY = "unused"
export const SYSTEM = "You are a benchmark agent."
export const ECHO_DESCRIPTION = "Returns its input."
export const FINAL_CHUNKS = Array.from({ length: 20 }, (_, i) => (i ? ` word${i}` : "Done:"))
export const FINAL_TEXT = FINAL_CHUNKS.join("")
export const stepText = (index) => `step-${index}`
