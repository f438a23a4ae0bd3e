import { expect, it } from "vitest"
import { cli } from "../support/cli.ts"
import { folder } from "../support/folders.ts"

it("file_list with no path names the other folders that this audience may use", async () => {
  const [notes, shared] = [folder(), folder()]
  const config = `[audiences.team]\nread_roots = ["${notes}", "${notes}/gone"]\nwrite_roots = ["${shared}"]`
  const { call } = cli({ config, files: { "a.txt": "a" } })
  const listed = async (input: object, audience: string) =>
    (await call("file_list", input, "--audience", audience)).output
  expect(await listed({}, "team")).toBe(`a.txt\t1 byte\n[Also open to you: ${shared}, ${notes} (read-only)]`)
  expect(await listed({ path: "." }, "team")).toBe("a.txt\t1 byte")
  expect(await listed({}, "public")).toBe("a.txt\t1 byte")
})
