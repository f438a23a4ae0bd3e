/** Another catalog's reader takes no column, so the note on a cut line must point to the next line instead. */
export const withoutColumn = (output: string): string =>
  output.replace(
    /^\[Line (\d+) is cut\. .*\]$/m,
    (_, line: string) =>
      `[Line ${line} is cut; a search shows any part of it. Continue with offset ${Number(line) + 1}.]`,
  )
