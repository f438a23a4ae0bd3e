const signal =
  /\b(learn(ed|t)|lessons?|takeaways?|mistakes?|should( not|n't)?|must|never|always|avoid\w*|next time|in (the )?future|turn(ed|s) out|root cause|caused by|discovered|realis?z?ed|recommend\w*|best practices?|important|works? better|workaround)\b/i

const sentenceEnd = /(?<=[.!?])\s+(?=[^a-z])|\n\s*\n|\n(?=\s*(?:[-*•#]|\d+[.)]))/

/** The sentences whose English wording marks them as a lesson. */
export const lessonsIn = (text: string): ReadonlyArray<string> => {
  const sentences = text
    .replaceAll(/\s+/g, (space) => (space.split("\n").length > 2 ? "\n\n" : space.includes("\n") ? "\n" : " "))
    .split(sentenceEnd)
    .filter((sentence) => !sentence.startsWith("#"))
    .map((sentence) =>
      sentence
        .replace(/^\s*([-*•]|\d+[.)])\s/, "")
        .replaceAll("\n", " ")
        .trim(),
    )
  return [...new Set(sentences.filter((sentence) => signal.test(sentence)))]
}
