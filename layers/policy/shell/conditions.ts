import type { TestCommand, TestExpression, Word } from "unbash"

/** Comparing numbers, and `-v`, evaluate their operands as arithmetic, which can run code. */
const aboutFile = /^-[edfrwxsLh]$/
const aboutText = /^(-[nz]|==?|!=)$/

const unaryFiles = (test: TestExpression): ReadonlyArray<Word | undefined> => {
  if (test.type === "TestLogical") return test.operands.flatMap(unaryFiles)
  if (test.type === "TestNot") return unaryFiles(test.operand)
  if (test.type !== "TestUnary") return [undefined]
  return aboutFile.test(test.operator) ? [test.operand] : aboutText.test(test.operator) ? [] : [undefined]
}

/**
 * The files that a `[[ ]]` looks at, if it does nothing else. A plain `sh` would take the word after `||` or a line
 * break for a program, so only an option may stand there.
 */
export const filesTested = ({ expression }: TestCommand, script: string): ReadonlyArray<Word> | undefined => {
  if (script.includes("\n")) return undefined
  if (expression.type === "TestBinary") return aboutText.test(expression.operator) ? [] : undefined
  const files = unaryFiles(expression)
  return files.every((file) => file !== undefined) ? files : undefined
}
