import { type BrowserContextOptions, chromium } from "playwright-core"
import { expect, onTestFinished } from "vitest"
import type { cli } from "../support/cli.ts"

/** The console of a running daemon in Debian's Chromium, by the link that `chela console` prints. */
export const consoleOf = async (chela: ReturnType<typeof cli>, options: BrowserContextOptions = {}) => {
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" })
  onTestFinished(() => browser.close())
  const page = await browser.newPage(options)
  page.setDefaultTimeout(15_000)
  const crashes: Array<string> = []
  page.on("pageerror", ({ message }) => crashes.push(message))
  onTestFinished(() => expect(crashes).toEqual([]))
  const link = (await chela.run("console")).stdout.trim()
  await page.goto(link)
  await page.getByRole("navigation").waitFor()

  const send = async (text: string) => {
    await page.getByLabel("Message").fill(text)
    await page.keyboard.press("Enter")
  }
  const shows = (text: string | RegExp) => page.getByText(text).first().waitFor()
  const go = (view: string) => page.getByRole("navigation").getByRole("link", { name: view }).click()
  const press = (name: string) => page.getByRole("button", { name }).first().click()
  return { browser, page, link, send, shows, go, press }
}
