import { realPath } from "../paths.ts"
import { entryAt, textAt } from "../peek.ts"

const listening = /^\S+ \S+ \S+ 00010000 \S+ \S+ +\d+ (\/.*)$/gm

/** A development database is part of ordinary work, and is as open on its port anyway. */
const databaseSocket = /\/(\.s\.PGSQL\.\d+|mysql[dx]?\.sock)$/

/** Sockets on disk that programs outside listen on. A read-only mount does not keep anyone from connecting. */
export const hostSockets = (): ReadonlyArray<string> => {
  const listed = [...textAt("/proc/net/unix").matchAll(listening)].map(([, path]) => path)
  // One that is mounted in from another network namespace is not listed.
  const named = [process.env["SSH_AUTH_SOCK"], process.env["DOCKER_HOST"]?.replace("unix://", "")]
  const paths = [...listed, ...named].flatMap((path) => (path?.startsWith("/") ? (realPath(path) ?? []) : []))
  return [...new Set(paths)].filter((path) => entryAt(path)?.isSocket() && !databaseSocket.test(path))
}
