import { print } from "./output.ts"

export const start = print("See chela --help.")
