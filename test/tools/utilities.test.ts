import { describe, expect, it } from "vitest"
import { operations } from "../../src/tools/utilities/arithmetic.ts"
import calculator from "../../src/tools/utilities/calculator.ts"
import imageGen from "../../src/tools/utilities/image_gen.ts"
import imageInfo from "../../src/tools/utilities/image_info.ts"
import pushover from "../../src/tools/utilities/pushover.ts"
import weather from "../../src/tools/utilities/weather.ts"
import type { Received } from "../support/server.ts"
import { asking, bench, png, Reply, taking, vendor } from "./support.ts"

describe("calculator", () => {
  const { call } = bench()
  const sums = `
    2 + 3 * 4 = 14; -2^2 = -4; (-2)^2 = 4; 2^3^2 = 512; 2 ** -1 = 0.5; 0.1 + 0.2 = 0.3; 100.1 - 100 = 0.1; 6 × 7 = 42
    123456789 * 987654321 = 121932631112635269; 2^64 = 18446744073709551616; 7 / 2 = 3.5; 1e3 % 7 = 6; 2 * -3^2 = -18
    add(1, 2) = 3; subtract(9, 2, 3) = 4; multiply(2, 3, 4) = 24; divide(12, 2, 3) = 2; sum(1.5, 2) = 3.5
    average(1, 2) = 1.5; median(10, 9, 1, 2) = 5.5; mode(1, 2, 2) = 2; min(3, -1) = -1; max(3, 10) = 10; range(3, 10) = 7
    variance(2, 4, 4, 4, 5, 5, 7, 9) = 4; stdev(2, 4, 4, 4, 5, 5, 7, 9) = 2; sample_variance(1, 3) = 2
    sample_stdev(1, 3, 5) = 2; count(5, 5) = 2; percentile(25, 1, 2, 3, 4) = 1.75; pow(9, 0.5) = 3; modulo(7, 4) = 3
    percentage_change(-50, -25) = 50; abs(-2) = 2; round(1.005, 2) = 1.01; round(-2.5) = -3; log(1000) = 3; log(8, 2) = 3
    factorial(21) = 51090942171709440000; clamp(9, 1, 5) = 5; sqrt(16) = 4; ln(e) = 1; exp(0) = 1; floor(4.35 * 100) = 435
    ceil(1.2) = 2; sin(pi) = 0; cos(0) = 1; tan(pi / 4) = 1; asin(0) = 0; acos(1) = 0; atan(0) = 0`
  it.each(sums.trim().split(/\s*[;\n]\s*/))("%s", async (sum) => {
    const [expression, value] = sum.split(" = ")
    expect(await call(calculator, { expression })).toMatchObject({ output: value })
  })

  it.each([...operations.keys()])("%s is tested, and refuses to go without arguments", async (name) => {
    expect(sums).toContain(` ${name}(`)
    expect((await call(calculator, { function: name })).error).toContain(`${name} takes`)
  })

  it.each(
    "1/0; sqrt(-1); 9^9^9; 1,000 + 1; max(1,000); 2(3); 15% * 2; x; a.b; mode(1, 2); tan(pi/2); 1 | 2".split("; "),
  )("refuses %s", async (expression) => expect((await call(calculator, { expression })).success).toBe(false))

  it.each([
    { function: "divide", values: [1, 0] },
    { function: "modulo", a: 1, b: 0 },
    { function: "percentage_change", a: 0, b: 1 },
    { function: "pow", a: -8, b: 0.5 },
    { function: "sqrt", x: -1 },
    { function: "ln", x: 0 },
    { function: "log", x: 8, base: 1 },
    { function: "exp", x: 1000 },
    { function: "asin", x: 2 },
    { function: "acos", x: 2 },
    { function: "factorial", x: 1.5 },
    { function: "sample_variance", values: [1] },
    { function: "sample_stdev", values: [1] },
    { function: "percentile", p: 101, values: [1, 2] },
    { function: "clamp", x: 1, min_val: 5, max_val: 2 },
  ])("gives no figure for $function outside its domain", async (input) => {
    const { success, error } = await call(calculator, input)
    expect(success).toBe(false)
    expect(error).not.toBe((await call(calculator, { function: input.function })).error)
  })

  const byName = sums.split(/\s*[;\n]\s*/).flatMap((sum) => {
    const [, name = "", given = "", value] = /^(\w+)\((.*)\) = (.*)$/.exec(sum) ?? []
    return value === undefined ? [] : [{ name, given: given.split(", "), value }]
  })
  it.each(byName)("$name gives the same as a function", async ({ name, given, value }) => {
    const figures = await Promise.all(
      given.map(async (expression) => Number((await call(calculator, { expression })).output)),
    )
    const named = operations
      .get(name)
      ?.takes.map((key, index) => [key.replace("?", ""), key === "values" ? figures.slice(index) : figures[index]])
    const { output } = await call(calculator, { function: name, ...Object.fromEntries(named ?? []) })
    expect(Number(output)).toBeCloseTo(Number(value), 12)
  })

  it("takes a function's arguments by name", async () => {
    expect((await call(calculator, { function: "percentile", p: 50, values: [3, 1, 2] })).output).toBe("2")
    expect((await call(calculator, { function: "subtract", b: 1, a: 3 })).output).toBe("2")
    expect((await call(calculator, { function: "sqrt", x: 4, decimals: 2 })).error).toBe("sqrt takes x.")
  })
})

it("weather reports a place in either units, and names one that is unknown", async () => {
  const words = (value: string) => [{ value }]
  const hourly = [{ chanceofrain: "80" }, { chanceofrain: "10", weatherDesc: words("Cloudy ") }]
  const day = { date: "2027-01-04", mintempC: "1", maxtempC: "5", mintempF: "34", maxtempF: "41", hourly }
  const report = {
    current_condition: [{ temp_C: "3", temp_F: "37", windspeedKmph: "8", windspeedMiles: "5" }],
    nearest_area: [{ areaName: words("São Paulo"), country: words("Brazil") }],
    weather: [day, day],
  }
  const { url } = await vendor({ "GET /S%C3%A3o%20Paulo%3F": asking({ format: "j1" }, report), "GET /odd": "Sorry" })
  const { call } = bench({ config: { weather: { base_url: url } } })
  expect((await call(weather, { location: "São Paulo?" })).output).toBe(
    "São Paulo, Brazil\nNow: 3°C, wind 8 km/h\n2027-01-04: Cloudy, 1 to 5°C, chance of rain up to 80%",
  )
  expect((await call(weather, { location: "São Paulo?", units: "imperial", days: 0 })).output).toMatch(/37°F.*5 mph$/)
  expect((await call(weather, { location: "Nowhere" })).error).toContain('No place called "Nowhere"')
  expect((await call(weather, { location: "odd" })).error).toContain("not as documented")
})

it("pushover sends, and says why it could not", async () => {
  const body = { message: "Hi", priority: 2, retry: 60, expire: 3600, token: "app-token", user: "user-key" }
  const refused = new Reply(400, { status: 0, errors: ["sound is invalid"] })
  const accept = taking(body, { status: 1, request: "r1" })
  const { url } = await vendor({
    "POST /messages.json": (sent: Received) => (sent.json().sound ? refused : accept(sent)),
  })
  const config = { pushover: { base_url: url } }
  const { call } = bench({ config, secrets: { PUSHOVER_TOKEN: "app-token", PUSHOVER_USER_KEY: "user-key" } })
  expect((await call(pushover, { message: "Hi", priority: 2 })).data).toEqual({ request: "r1" })
  expect((await call(pushover, { message: "Hi", sound: "x" })).error).toContain("sound is invalid")
  expect((await bench({ config }).call(pushover, { message: "Hi" })).error).toContain("PUSHOVER_TOKEN")
})

it("image_info goes by content, not by name", async () => {
  const { call } = bench({ files: { "a.jpg": png, "b.png": "text", "c.png": png.subarray(0, 12) } })
  expect(await call(imageInfo, { path: "a.jpg" })).toMatchObject({
    data: { format: "png", width: 3, height: 2 },
    content: [{ mediaType: "image/png", data: png.toString("base64") }],
  })
  for (const path of ["b.png", "c.png"]) expect((await call(imageInfo, { path })).error).toContain("not an image")
})

it("image_gen saves beside an earlier image, and keeps the key from the file's host", async () => {
  const { url, requests } = await vendor({
    "POST /fal-ai/flux/schnell": (sent: Received) => ({ images: [{ url: `${sent.url.origin}/out` }] }),
    "GET /out": () => png,
  })
  const { call, files } = bench({
    config: { image_gen: { base_url: url } },
    secrets: { FAL_API_KEY: "fal-key" },
    files: { "images/crab.png": "earlier" },
  })
  expect((await call(imageGen, { prompt: "A crab", filename: "crab" })).data).toMatchObject({
    path: "images/crab-2.png",
  })
  expect(files()["images/crab.png"]).toBe("earlier")
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Key fal-key", undefined])
  expect(requests[0]?.json()).toEqual({ prompt: "A crab", image_size: "square_hd", num_images: 1 })
  expect((await call(imageGen, { prompt: "A crab", model: "no/such" })).error).toContain("HTTP 404")
  expect((await call(imageGen, { prompt: "A crab", filename: "../x" })).error).toContain("without folders")
})
