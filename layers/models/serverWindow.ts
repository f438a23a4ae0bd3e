import { json } from "node:stream/consumers"
import type { IncomingMessage } from "node:http"
import type { Connect } from "./connections.ts"
import { bearer } from "./Format.ts"
import type { Preset } from "./presets.ts"
import type { Target } from "./target.ts"

type Ask = <Reply>(path: string, body?: object) => Promise<Reply>
type Listed<Entry> = ReadonlyArray<Entry> | undefined

const ollamaDefault = 4096

const questions: Record<NonNullable<Preset["server"]>, (ask: Ask, id: string) => Promise<number | undefined>> = {
  // Ollama cuts a long prompt without a word, and settles on a window only when it loads the model.
  ollama: async (ask, id) => {
    await ask("api/generate", { model: id, stream: false })
    const { models } = await ask<{ models: Listed<{ name: string; context_length?: number }> }>("api/ps")
    const loaded = models?.find(({ name }) => name === id || name === `${id}:latest`)
    return loaded && (loaded.context_length ?? ollamaDefault)
  },
  llamacpp: async (ask) =>
    (await ask<{ default_generation_settings?: { n_ctx?: number } }>("props")).default_generation_settings?.n_ctx,
  vllm: async (ask, id) => {
    const { data } = await ask<{ data: Listed<{ id: string; max_model_len?: number }> }>("v1/models")
    return data?.find((model) => model.id === id)?.max_model_len
  },
  lmstudio: async (ask, id) => {
    const { data } = await ask<{ data: Listed<{ id: string; loaded_context_length?: number }> }>("api/v0/models")
    return data?.find((model) => model.id === id)?.loaded_context_length
  },
}

/** Asks a local server for the window that it really serves. */
export const serverWindow = async (
  target: Target,
  connect: Connect,
  signal: AbortSignal,
): Promise<number | undefined> => {
  const root = new URL(target.baseUrl.pathname.replace(/(\/v1)?\/?$/, "/"), target.baseUrl)
  const ask: Ask = async <Reply>(path: string, body?: object) => {
    const { url, request, agent } = await connect(new URL(path, root))
    const options = { agent, signal, method: body ? "POST" : "GET", headers: bearer(target.key) }
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(url, options, resolve).on("error", reject).end(JSON.stringify(body)),
    )
    return (await json(response)) as Reply
  }
  return (target.preset.server && (await questions[target.preset.server](ask, target.id))) || undefined
}
