// An Extism plugin in AssemblyScript, with no library. To build it:
//   cp wttr.as wttr.ts && npx -p assemblyscript@0.28.20 asc wttr.ts -O3z --runtime stub --use abort= -o wttr.wasm

@external("extism:host/env", "input_length") declare function inputLength(): u64
@external("extism:host/env", "input_load_u8") declare function inputByte(at: u64): u32
@external("extism:host/env", "alloc") declare function alloc(size: u64): u64
@external("extism:host/env", "length") declare function lengthOf(block: u64): u64
@external("extism:host/env", "load_u8") declare function loadByte(at: u64): u32
@external("extism:host/env", "store_u8") declare function storeByte(at: u64, byte: u32): void
@external("extism:host/env", "output_set") declare function setOutput(block: u64, size: u64): void
@external("extism:host/env", "error_set") declare function setError(block: u64): void
@external("extism:host/env", "config_get") declare function getConfig(key: u64): u64
@external("extism:host/env", "http_request") declare function httpRequest(request: u64, body: u64): u64
@external("extism:host/env", "http_status_code") declare function httpStatus(): i32

function toHost(text: string): u64 {
  const bytes = Uint8Array.wrap(String.UTF8.encode(text))
  const block = alloc(bytes.length)
  for (let i = 0; i < bytes.length; i++) storeByte(block + i, bytes[i])
  return block
}

function textOf(size: u64, block: u64, isInput: bool): string {
  const bytes = new Uint8Array(<i32>size)
  for (let i = 0; i < bytes.length; i++) bytes[i] = <u8>(isInput ? inputByte(i) : loadByte(block + i))
  return String.UTF8.decode(bytes.buffer)
}

/** A string in the input, which is compact JSON that has passed the manifest's schema. */
function field(json: string, key: string): string {
  const start = json.indexOf('"' + key + '":"')
  let value = ""
  for (let at = start + key.length + 4; start >= 0 && json.charAt(at) != '"'; at++) {
    if (json.charAt(at) == "\\") at++
    value += json.charAt(at)
  }
  return value
}

export function weather(): i32 {
  const input = textOf(inputLength(), 0, true)
  const configured = getConfig(toHost("base_url"))
  const base = configured == 0 ? "https://wttr.in" : textOf(lengthOf(configured), configured, false)
  const units = field(input, "units") == "imperial" ? "u" : "m"
  const format = encodeURIComponent("%l: %C, %t, wind %w, humidity %h")
  const url = base + "/" + encodeURIComponent(field(input, "location")) + "?" + units + "&format=" + format
  const body = httpRequest(toHost('{"method":"GET","url":"' + url + '"}'), 0)
  if (httpStatus() != 200 || body == 0) {
    setError(toHost("The weather service answered " + httpStatus().toString() + ". Check the place's name."))
    return 1
  }
  setOutput(body, lengthOf(body))
  return 0
}
