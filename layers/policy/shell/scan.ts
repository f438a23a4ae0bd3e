import { homedir } from "node:os"
import { dirname, resolve } from "node:path"
import type { Assignment, Command, CommandArgument, For, Redirect, SyntaxNode, Word } from "unbash"
import { forEachChild, parse } from "unbash"
import { locate } from "../places.ts"
import { filesTested } from "./conditions.ts"
import { maySetVariables, roundsOf } from "./loops.ts"
import { takesOnlyText } from "./reviewed.ts"
import { type Folders, type Step } from "./Step.ts"
import { type Arg, expand, isWild, type Variables } from "./words.ts"
import { unwrap } from "./wrappers.ts"

export interface Scan {
  readonly steps: Array<Step>
  readonly files: Array<{ readonly path: Arg; readonly access: "read" | "write"; readonly cwds: Folders }>
  /** What the tree does not show. */
  readonly doubts: Set<string>
  callsItself: boolean
}

/** Where the shell may be after a node has succeeded, and after it has ended in any way. */
interface After {
  readonly ok: Folders
  readonly any: Folders
}

const mostFolders = 16
const deepest = 200
const mostMatchesInLine = 10_000
const mostRounds = 256
const mostUnrolledChars = 100_000

const union = (...lists: Array<Folders>) => [...new Set(lists.flat())]
const staying = (cwds: Folders): After => ({ ok: cwds, any: cwds })

/** A variable that no program or shell reads. */
const isScratch = (name: string) => /^[a-z][a-z0-9_]*$/.test(name) && !/proxy|config|^c?d?path$|^fpath$/.test(name)

const assigned = ({ name, value, index, append }: Assignment): Arg => {
  if (value.type !== "Word" || index || append) return undefined
  const isLiteral = value.parts?.every(({ type }) => type !== "Glob" && type !== "BraceExpansion") !== false
  const [text] = isLiteral ? expand(value, []) : []
  return text === undefined ? undefined : `${name}=${text}`
}

/** The quoted value of such an option is one argument of text, whatever it comes to. */
const isMessage = (word: Word, before: CommandArgument | undefined, { name }: Command) =>
  /^(git|gh)$/.test(name?.text ?? "") &&
  /^(-a?m|--(message|body|title))$/.test(before?.text ?? "") &&
  word.parts?.length === 1 &&
  word.parts[0]?.type === "DoubleQuoted" &&
  word.parts[0].parts.every(({ type }) => type === "Literal" || type === "CommandExpansion")

/** Finds every command, and every file that is redirected to or from, without running anything. */
export const scan = (source: string, cwd: string): Scan => {
  const found: Scan = { steps: [], files: [], doubts: new Set(), callsItself: false }
  const { steps, doubts } = found
  let depth = 0
  let piped: ReadonlyArray<Step> = []
  let text = source
  let variables: Variables = new Map()
  const unrolled = { rounds: 0, chars: 0 }
  let matched = 0

  /** Each match is looked up on disk, so a line gets only so many. */
  const argsOf = (word: Word, cwds: Folders): ReadonlyArray<Arg> => {
    if (!isWild(word)) return expand(word, cwds, variables)
    const args = matched < mostMatchesInLine ? expand(word, cwds, variables) : [undefined]
    // One that matched too many was not free either.
    matched += args[0] === undefined ? mostMatchesInLine / 10 : args.length
    return args
  }

  const children = (node: SyntaxNode, cwds: Folders): After => {
    let any = cwds
    forEachChild(node, (child) => void (any = union(any, visit(child, any).any)))
    return staying(any)
  }

  const changeFolder = (args: ReadonlyArray<Arg>, cwds: Folders): After => {
    const target = args.length === 0 ? homedir() : args[0]
    if (target === undefined || args.length > 1 || target.startsWith("-")) {
      doubts.add("It changes to a folder that is only known when it runs.")
      return staying(cwds)
    }
    // The shell reads `..` by the text, and falls back on the links.
    const ok = union(cwds.flatMap((from) => [resolve(from, target), locate(target, from) ?? from]))
    if (ok.length + cwds.length > mostFolders) doubts.add("It changes folder too often to follow.")
    return { ok: ok.slice(0, mostFolders), any: union(cwds, ok).slice(0, mostFolders) }
  }

  /** A wildcard shows the names in a folder, even to a program that opens nothing. */
  const lists = (word: Word, cwds: Folders) => {
    for (const path of new Set(argsOf(word, cwds).map((each) => each && dirname(each)))) {
      found.files.push({ path, access: "read", cwds })
    }
  }

  const start = (step: Step): After => {
    const inner = step.argv.length < 1000 ? unwrap(step.argv) : undefined
    if (inner && "argv" in inner) {
      // Behind a wrapper, `cd` may or may not be the shell's own.
      return staying(start({ ...step, argv: inner.argv, env: [...step.env, ...inner.env] }).any)
    }
    if (inner && step.loose === 0) {
      if (step.env.length > 0) steps.push({ ...step, argv: [] })
      // Another shell has none of this one's variables.
      const outer = text
      within(new Map(), parse((text = inner.script)), step.cwds)
      text = outer
      return staying(step.cwds)
    }
    steps.push(step)
    return step.argv[0] === "cd" ? changeFolder(step.argv.slice(1), step.cwds) : staying(step.cwds)
  }

  const command = (node: Command, cwds: Folders): After => {
    const before = steps.length
    children(node, cwds)
    const assignments = node.prefix.filter((each) => each.type === "Assignment")
    const isInert = ({ name, index, value }: Assignment) => isScratch(name) && !index && value.type === "Word"
    if (!node.name && assignments.every(isInert)) return staying(cwds)
    const words = node.name ? [node.name, ...node.args] : []
    const expanded = words.map((word, index): ReadonlyArray<Arg> => {
      if (word.type !== "Word") return [assigned(word)]
      const args = argsOf(word, cwds)
      return args[0] === undefined && isMessage(word, words[index - 1], node) ? ["…"] : args
    })
    const wild = words.filter(isWild)
    const loose = wild[0] ? expanded.slice(words.indexOf(wild[0])).flat().length : 0
    const fedBy = [...piped, ...steps.slice(before)]
    const after = start({ argv: expanded.flat(), loose, env: assignments.map(assigned), cwds, fedBy })
    if (takesOnlyText(steps.at(-1)?.argv[0] ?? "")) for (const word of wild) lists(word, cwds)
    return after
  }

  const redirect = ({ operator, target, descriptor }: Redirect, cwds: Folders) => {
    if (descriptor?.type === "FileDescriptorVariable") doubts.add("It keeps a file open under a variable.")
    for (const path of target ? argsOf(target, cwds) : [undefined]) {
      if (operator.endsWith("&") && /^(\d+|-)$/.test(path ?? "")) continue
      found.files.push({ path, access: operator === "<" ? "read" : "write", cwds })
    }
  }

  const within = (known: Variables, node: SyntaxNode, cwds: Folders) => {
    const outer = variables
    variables = known
    const after = visit(node, cwds)
    variables = outer
    return after
  }

  /** The body is judged once for each value, where they are known and few enough. */
  const loop = (node: For, cwds: Folders): After => {
    const name = node.name.value
    if (!isScratch(name)) doubts.add(`It sets ${name}.`)
    for (const word of node.wordlist?.filter(isWild) ?? []) lists(word, cwds)
    const values = unrolled.rounds < mostRounds ? roundsOf(node, cwds, variables) : undefined
    unrolled.rounds += values?.length ?? 1
    unrolled.chars += (values?.length ?? 0) * (node.end - node.pos)
    if (!values || unrolled.rounds > mostRounds || unrolled.chars > mostUnrolledChars) return children(node, cwds)
    for (const word of node.wordlist ?? []) visit(word, cwds)
    const ends = values.map((value) => within(new Map(variables).set(name, value), node.body, cwds).any)
    if (steps.some(({ argv }) => maySetVariables(argv))) doubts.add(`It may change ${name} while it loops.`)
    return staying(union(cwds, ...ends).slice(0, mostFolders + 1))
  }

  const enter = (node: SyntaxNode, cwds: Folders): After => {
    switch (node.type) {
      case "Script":
      case "CompoundList": {
        if (node.type === "Script" && node.errors?.length) doubts.add("It could not be parsed.")
        return node.commands.reduce((after, statement) => visit(statement, after.any), staying(cwds))
      }
      case "Statement": {
        const after = visit(node.command, cwds)
        return node.background ? staying(cwds) : after
      }
      case "AndOr":
        return node.commands.reduce((before, each, index) => {
          const isOr = node.operators[index - 1] === "||"
          const after = visit(each, isOr ? before.any : before.ok)
          return { ok: isOr ? union(before.ok, after.ok) : after.ok, any: union(before.any, after.any) }
        }, staying(cwds))
      case "Pipeline": {
        const [outer, before] = [piped, steps.length]
        const ends = node.commands.map((each) => {
          piped = [...outer, ...steps.slice(before)]
          return visit(each, cwds).any
        })
        piped = outer
        return staying(union(cwds, ends.at(-1) ?? []))
      }
      case "Command":
        return command(node, cwds)
      case "Subshell":
      case "CommandExpansion":
      case "ProcessSubstitution":
        if (node.type !== "Subshell" && !node.script) doubts.add("It could not be parsed.")
        children(node, cwds)
        return staying(cwds)
      case "For":
      case "While": {
        const after = node.type === "For" ? loop(node, cwds) : children(node, cwds)
        if (after.any.length > cwds.length) doubts.add("It changes folder in a loop.")
        return after
      }
      case "Redirect":
        redirect(node, cwds)
        break
      case "Function": {
        const before = steps.length
        doubts.add("It defines a function.")
        children(node, cwds)
        const own = steps.slice(before).filter(({ argv }) => argv[0] === node.name.value)
        found.callsItself ||= own.some(({ fedBy }) => fedBy.some((step) => own.includes(step)))
        return staying(cwds)
      }
      case "ParameterExpansion": {
        // Indirection, subscripts, slices and transforms evaluate text as code; `:=` assigns.
        const { operation, prefix, index } = node
        const isPlain = !operation || operation.type === "Remove" || /^:?[-+]$/.test(operation.operator)
        if (prefix === "!" || index || !isPlain) doubts.add(`It expands ${node.text}, which can run code.`)
        break
      }
      case "ArithmeticExpansion":
        if (!/^\$\(\([\d\s()*/%+-]*\)\)$/.test(node.text)) doubts.add("It evaluates arithmetic, which can run code.")
        break
      case "TestCommand": {
        const files = filesTested(node, text)
        if (!files) doubts.add("It evaluates an expression, which can run code.")
        const operands = files?.flatMap((file) => ["-e", ...expand(file, [], variables)]) ?? []
        steps.push({ argv: ["test", ...operands], loose: 0, env: [], cwds, fedBy: [] })
        break
      }
      case "ArithmeticCommand":
      case "ArithmeticFor":
        doubts.add("It evaluates an expression, which can run code.")
        break
      case "Coproc":
      case "Select":
      case "ExtendedGlob":
        doubts.add("It uses shell syntax that is not followed.")
        break
      default:
    }
    return children(node, cwds)
  }

  const visit = (node: SyntaxNode, cwds: Folders): After => {
    if (depth >= deepest) {
      doubts.add("It is nested too deeply to follow.")
      return staying(cwds)
    }
    depth++
    const after = enter(node, cwds)
    depth--
    return after
  }

  // oxlint-disable-next-line no-control-regex -- they could hide text from the person who approves
  if (/[\0-\b\v-\x1f\x7f]/.test(source)) doubts.add("It holds control characters.")
  visit(parse(source), [cwd])
  return found
}
