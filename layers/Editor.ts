import * as Layer from "effect/Layer"
import { Editor, EditorError } from "../services/Editor.ts"

export const layer: Layer.Layer<Editor> = Layer.succeed(Editor, {
  deliver: () => new EditorError({ message: "No editor is connected. Give the file's path instead." }),
})
