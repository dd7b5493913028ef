import { window } from 'vscode';

/** Notifications turn `[label](command:...)` into a link, which a file's name or content must not be able to do. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A pick list turns `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, '\\$&');
}

/** The text may quote the user's file. A dialog's detail is plain text, whereas a notification renders links. */
export async function showPlainly(detail: string, ...buttons: string[]): Promise<string | undefined> {
  return window.showInformationMessage('turnlint', { modal: true, detail }, ...buttons);
}
