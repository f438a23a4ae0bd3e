/** One bit for each dimension. Vectors that point the same way differ in few bits, and bits are quick to compare. */
export const signsOf = (vector: Float32Array): Int32Array => {
  const signs = new Int32Array(Math.ceil(vector.length / 32))
  for (const [i, value] of vector.entries()) if (value > 0) signs[i >> 5] = (signs[i >> 5] ?? 0) | (1 << (i & 31))
  return signs
}

const bitsIn = (word: number) => {
  const pairs = word - ((word >>> 1) & 0x55555555)
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24
}

/** The signs of one plane's vectors, packed in the order of their positions. */
export class SignIndex {
  readonly positions: Array<number> = []
  private packed = new Int32Array(0)
  private readonly width: number

  constructor(width: number) {
    this.width = width
  }

  add(position: number, signs: Int32Array): void {
    if (signs.length !== this.width || position <= (this.positions.at(-1) ?? 0)) return
    const end = this.positions.push(position) * this.width
    if (end > this.packed.length) {
      const larger = new Int32Array(end * 2)
      larger.set(this.packed)
      this.packed = larger
    }
    this.packed.set(signs, end - this.width)
  }

  nearest(signs: Int32Array, count: number, among: ReadonlySet<number> | undefined): ReadonlyArray<number> {
    const { packed, positions, width } = this
    const byDistance = Array.from({ length: width * 32 + 1 }, (): Array<number> => [])
    let [farthest, kept] = [width * 32, 0]
    for (let row = 0; row < positions.length; row++) {
      let distance = 0
      for (let i = 0, at = row * width; i < width; i++) distance += bitsIn((packed[at + i] ?? 0) ^ (signs[i] ?? 0))
      const position = positions[row] ?? 0
      if (distance > farthest || among?.has(position) === false) continue
      byDistance[distance]?.push(position)
      kept++
      while (kept - (byDistance[farthest]?.length ?? 0) >= count) kept -= byDistance[farthest--]?.length ?? 0
    }
    return byDistance.flat().slice(0, count)
  }
}
