/** Notifications turn `[label](command:...)` into a link, which a file's name or content must not be able to do. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
