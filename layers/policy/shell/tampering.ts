import { delimiter, join } from "node:path"
import { isWithin, withAncestors } from "../../paths.ts"
import { entryAt, textAt } from "../../peek.ts"
import { locate } from "../places.ts"

/** Rustup starts whatever lies at the path that such a file gives. */
const namesToolchain = (folder: string) =>
  withAncestors(folder).some((each) =>
    ["rust-toolchain", "rust-toolchain.toml"].some((name) =>
      /path|[/\\]/.test(textAt(join(each, name)).replaceAll(/^\s*#.*/gm, "")),
    ),
  )

/** Whether the name may start code that an unasked edit could have changed, as in a project's `.venv/bin`. */
export const isTampered = (
  program: string,
  folders: ReadonlyArray<string>,
  searchPath: string,
  writable: ReadonlyArray<string>,
): boolean =>
  folders.some(
    (folder) =>
      (/^(cargo|rustc)$/.test(program) && namesToolchain(folder)) ||
      searchPath.split(delimiter).some((each) => {
        const path = `${each.startsWith("/") ? each : `${folder}/${each}`}/${program}`
        const real = entryAt(path) && locate(path, undefined)
        return real !== undefined && writable.some((root) => isWithin(root, real))
      }),
  )
