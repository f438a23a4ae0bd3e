/** Quotes a name that could pass for more than one line of a result. */
export const onOneLine = (name: string): string => (/[\p{Cc}\p{Zl}\p{Zp}]/u.test(name) ? JSON.stringify(name) : name)
