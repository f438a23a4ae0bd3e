export type FormatName = "chat" | "responses" | "anthropic"

export interface Preset {
  readonly format: FormatName
  readonly baseUrl?: string
  /** The variable by which the vendor's own clients move it, key and all, to another address. */
  readonly baseUrlEnv?: string
  readonly keyEnv?: ReadonlyArray<string>
  /** Used when nothing names a model and this provider has a key. */
  readonly defaultModel?: string
  /** A first guess, until the config or a refusal says otherwise. */
  readonly contextWindow?: number
  /** The server that can be asked for its window, since that is chosen when it starts. */
  readonly server?: "ollama" | "llamacpp" | "vllm" | "lmstudio"
  /** The ways of one vendor within the chat format. */
  readonly dialect?: "openai" | "openrouter" | "gemini" | "deepseek"
  /** Whether its replies state what they cost. */
  readonly statesCost?: true
}

const openai = {
  baseUrl: "https://api.openai.com/v1",
  baseUrlEnv: "OPENAI_BASE_URL",
  keyEnv: ["OPENAI_API_KEY"],
  contextWindow: 272_000,
}

/** In the order in which their keys are looked for. */
export const presets: ReadonlyMap<string, Preset> = new Map(
  Object.entries<Preset>({
    anthropic: {
      format: "anthropic",
      baseUrl: "https://api.anthropic.com",
      baseUrlEnv: "ANTHROPIC_BASE_URL",
      keyEnv: ["ANTHROPIC_API_KEY"],
      defaultModel: "claude-sonnet-5-6",
      contextWindow: 200_000,
    },
    "openai-responses": { ...openai, format: "responses", defaultModel: "gpt-5.6-terra" },
    openai: { ...openai, format: "chat", dialect: "openai" },
    openrouter: {
      format: "chat",
      baseUrl: "https://openrouter.ai/api/v1",
      keyEnv: ["OPENROUTER_API_KEY"],
      defaultModel: "openrouter/auto",
      dialect: "openrouter",
      statesCost: true,
    },
    gemini: {
      format: "chat",
      baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
      keyEnv: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
      defaultModel: "gemini-flash-latest",
      contextWindow: 1_000_000,
      dialect: "gemini",
    },
    deepseek: {
      format: "chat",
      baseUrl: "https://api.deepseek.com",
      keyEnv: ["DEEPSEEK_API_KEY"],
      defaultModel: "deepseek-flash",
      contextWindow: 1_000_000,
      dialect: "deepseek",
    },
    groq: {
      format: "chat",
      baseUrl: "https://api.groq.com/openai/v1",
      keyEnv: ["GROQ_API_KEY"],
      defaultModel: "openai/gpt-oss-120b",
      contextWindow: 131_072,
    },
    ollama: { format: "chat", baseUrl: "http://127.0.0.1:11434/v1", server: "ollama" },
    llamacpp: { format: "chat", baseUrl: "http://127.0.0.1:8080/v1", server: "llamacpp" },
    vllm: { format: "chat", baseUrl: "http://127.0.0.1:8000/v1", server: "vllm" },
    lmstudio: { format: "chat", baseUrl: "http://127.0.0.1:1234/v1", server: "lmstudio" },
    "openai-compatible": { format: "chat" },
  }),
)
