import { workspace } from 'vscode';

export function isEnabled(): boolean {
  return workspace.getConfiguration('turnlint').get('enable', true);
}

export function isTracing(): boolean {
  return workspace.getConfiguration('turnlint').get<string>('trace.server', 'off') !== 'off';
}

/** Empty in an untrusted workspace: even the user's own value may be relative, and so point into it. */
export function pathSetting(key: 'path' | 'configPath'): string {
  return workspace.isTrusted ? (workspace.getConfiguration('turnlint').get<string | null>(key) ?? '') : '';
}
