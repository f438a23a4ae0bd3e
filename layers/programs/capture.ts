import type { ProcessOutput } from "../../services/Process.ts"

const newline = 10
/** A cut moves this far at most to fall between lines, where it parts neither a character nor a secret. */
const lineReach = 4096

const isContinuation = (byte: number | undefined) => byte !== undefined && (byte & 0xc0) === 0x80

const cutNear = (bytes: Buffer, offset: number, step: 1 | -1, room: number) => {
  const lineEnd = step === 1 ? bytes.indexOf(newline, offset - 1) : bytes.lastIndexOf(newline, offset - 1)
  if (lineEnd >= 0 && Math.abs(lineEnd + 1 - offset) <= Math.min(lineReach, room / 2)) return lineEnd + 1
  return offset + step * ([0, 1, 2, 3].find((moved) => !isContinuation(bytes[offset + step * moved])) ?? 0)
}

/** Keeps the head and the tail of a stream, in at most twice `limit` bytes of memory. */
const headAndTail = (limit: number) => {
  const half = Math.ceil(limit / 2)
  // One byte more than is shown stays on each side, to tell whether a cut falls inside a character.
  const kept = half + 1
  let bytes = Buffer.alloc(0)
  let length = 0
  let total = 0

  const add = (chunk: Buffer) => {
    total += chunk.length
    for (let rest = chunk; rest.length > 0;) {
      if (length === 4 * kept) {
        bytes.copyWithin(kept, length - kept, length)
        length = 2 * kept
      }
      if (length === bytes.length) bytes = Buffer.concat([bytes], Math.min(4 * kept, 2 * length + rest.length))
      const copied = rest.copy(bytes, length)
      length += copied
      rest = rest.subarray(copied)
    }
  }

  const read = () => {
    const all = bytes.subarray(0, length)
    if (total <= 2 * half) return { text: all.toString(), omitted: 0 }
    const head = all.subarray(0, Math.max(0, cutNear(all, half, -1, half)))
    const tail = all.subarray(cutNear(all, length - half, 1, half))
    const omitted = total - head.length - tail.length
    return { text: `${head.toString()}\n[${omitted} bytes left out]\n${tail.toString()}`, omitted }
  }

  return { add, read }
}

export const capture = (limit: number) => {
  const streams = { stdout: headAndTail(limit), stderr: headAndTail(limit) }
  return {
    add: (stream: keyof typeof streams, chunk: Buffer): void => streams[stream].add(chunk),
    read: (): ProcessOutput => {
      const [stdout, stderr] = [streams.stdout.read(), streams.stderr.read()]
      return { stdout: stdout.text, stderr: stderr.text, omittedBytes: stdout.omitted + stderr.omitted }
    },
  }
}
