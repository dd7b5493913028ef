import * as path from 'node:path';
import { type Disposable, env, TabInputText, type Uri, window, workspace } from 'vscode';

import { isEnabled } from './settings';
import { withoutLinks } from './text';

/** In UTF-16 code units. A longer document gets a tab, but VS Code tells no extension about its text. */
const SYNC_LIMIT = 50 * 1024 * 1024;
const MOST_BYTES_PER_UNIT = 3;
const OUR_EXTENSIONS = /\.(json|jsonc|jsonl|ndjson|har|yaml|yml|sse)$/i;

/** Says, once for each file, that it is too large to be checked: otherwise it would look clean. */
export function watchForLargeFiles(): Disposable {
  const reported = new Set<string>();

  async function checkActiveTab(): Promise<void> {
    const input = window.tabGroups.activeTabGroup.activeTab?.input;
    if (!(input instanceof TabInputText) || !OUR_EXTENSIONS.test(input.uri.path) || !isEnabled()) {
      return;
    }
    const key = input.uri.toString();
    if (!reported.has(key) && (await isWithheld(input.uri)) && !reported.has(key)) {
      reported.add(key);
      await showNotice(input.uri.fsPath);
    }
  }

  void checkActiveTab();
  return window.tabGroups.onDidChangeTabs(checkActiveTab);
}

async function showNotice(file: string): Promise<void> {
  const notice =
    `${withoutLinks(path.basename(file))} is too large for the editor to share with extensions, ` +
    'so it is not checked here. Run "turnlint check FILE" on it in a terminal.';
  // Without a button, the notice would be cut to its first line.
  if (await window.showWarningMessage(notice, 'Copy Path')) {
    await env.clipboard.writeText(file);
  }
}

async function isWithheld(uri: Uri): Promise<boolean> {
  if (workspace.textDocuments.some((document) => document.uri.toString() === uri.toString())) {
    return false;
  }
  const bytes = await workspace.fs.stat(uri).then(
    (stat) => stat.size,
    () => 0,
  );
  if (bytes <= SYNC_LIMIT) {
    return false;
  }
  if (bytes > SYNC_LIMIT * MOST_BYTES_PER_UNIT) {
    return true;
  }
  // The document may only be slow to load. Asking for it settles that without a timer.
  return workspace.openTextDocument(uri).then(
    () => false,
    () => true,
  );
}
