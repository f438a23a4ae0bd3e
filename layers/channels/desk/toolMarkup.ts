const tags = String.raw`tool_calls?(?=>)|function_calls?(?=>)|tool_use(?=>)|invoke(?= name=)|function(?==\w)`
const openers = String.raw`<\|(?:tool_call\w*|python_tag)\|>|<｜tool▁calls?▁begin｜>|\[TOOL_CALLS\]`

/** Code is matched first and kept, so that a reply may still explain such markup. */
const codeOrCall = new RegExp(
  `(\`\`\`[^]*?\`\`\`|\`[^\`\\n]*\`)|<(${tags})[^<>]*>[^]*?(?:</\\2>|$)|(?:${openers})[^]*$`,
  "g",
)

const bareCall = /^\s*\[?\s*\{\s*"(name|tool)"\s*:\s*"[\w-]+"\s*,\s*"(arguments|parameters|input)"\s*:/

/** A reply without the tool calls that its model wrote as text. */
export const withoutToolMarkup = (text: string): string =>
  bareCall.test(text) ? "" : text.replaceAll(codeOrCall, "$1").trim()
