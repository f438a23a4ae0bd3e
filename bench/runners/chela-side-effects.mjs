import { benchChela } from "../lib/chela.mjs"

await benchChela({ readOnly: false })
