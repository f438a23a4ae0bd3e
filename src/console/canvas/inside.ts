// Runs in the sandboxed frame, beside whatever the model wrote. The console trusts nothing that it says.
import type { Evaluated } from "../../../layers/canvas/Viewers.ts"

const maxChars = 1_000_000

const evaluate = async (expression: string): Promise<Evaluated> => {
  try {
    // oxlint-disable-next-line no-eval -- running the model's code is what this frame is for
    const json: string | undefined = JSON.stringify(await globalThis.eval(expression))
    return json && json.length > maxChars ? { error: `The value is over ${maxChars} characters of JSON.` } : { json }
  } catch (error) {
    return { error: String(error) }
  }
}

addEventListener(
  "message",
  ({ source, data, ports: [port] }: MessageEvent<string>) => {
    if (source !== parent || !port) return
    document.open()
    document.write(data)
    document.close()
    // Each request brings a port for its answer.
    port.onmessage = async (request: MessageEvent<string>) =>
      request.ports[0]?.postMessage(await evaluate(request.data))
  },
  { once: true },
)
