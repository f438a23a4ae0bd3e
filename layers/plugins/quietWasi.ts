/** Node calls WASI experimental when it is first loaded, which no user can act on. Nothing else runs meanwhile. */
export const loadWasiQuietly = (): void => {
  // oxlint-disable-next-line typescript/unbound-method
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    process.getBuiltinModule("node:wasi")
  } finally {
    process.emitWarning = emitWarning
  }
}
