import type { Page } from "playwright-core"
import type { PageCommand, Target } from "../../services/Browser.ts"

const locate = (page: Page, target: Target) => {
  if (typeof target === "string") return page.locator(target.replace(/^@((f\d+)?e\d+)$/, "aria-ref=$1"))
  const { by, value } = target
  if (by === "role") return page.locator(`role=${value}`)
  return page[
    ({ text: "getByText", label: "getByLabel", placeholder: "getByPlaceholder", testid: "getByTestId" } as const)[by]
  ](value)
}

const snapshot = async (page: Page, depth?: number) =>
  `${await page.title()}\n${page.url()}\n\n${await page.ariaSnapshot({ mode: "ai", depth })}`

/** Resolves to text when the command reads something. */
export const carryOut = async (page: Page, command: PageCommand): Promise<unknown> => {
  switch (command.do) {
    case "open": {
      const response = await page.goto(command.url)
      return (response?.ok() === false ? `HTTP ${response.status()}\n` : "") + (await snapshot(page))
    }
    case "snapshot":
      return snapshot(page, command.depth)
    case "title":
    case "url":
      return page[command.do]()
    case "click":
    case "hover":
    case "check":
      return locate(page, command.target)[command.do]()
    case "text":
      return locate(page, command.target).innerText()
    case "visible":
      return String(await locate(page, command.target).isVisible())
    case "wait":
      return locate(page, command.target).first().waitFor()
    case "fill":
      return locate(page, command.target).fill(command.text)
    case "type":
      return locate(page, command.target).pressSequentially(command.text)
    case "select":
      return locate(page, command.target).selectOption(command.text)
    case "press":
      return page.keyboard.press(command.text)
    case "keys":
      return page.keyboard.type(command.text)
    case "scroll":
      return page.mouse.wheel(command.to.x, command.to.y)
    case "move":
      return page.mouse.move(command.to.x, command.to.y)
    case "clickAt":
      return page.mouse.click(command.to.x, command.to.y, { button: command.button })
    case "drag":
      await page.mouse.move(command.from.x, command.from.y)
      await page.mouse.down()
      await page.mouse.move(command.to.x, command.to.y, { steps: 5 })
      return page.mouse.up()
  }
}
