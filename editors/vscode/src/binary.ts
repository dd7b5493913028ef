import { execFile, type ExecFileException } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { workspace } from 'vscode';

import { pathSetting } from './settings';

export interface Binary {
  command: string;
  /** Never the workspace, because Windows looks for a command there before it looks on PATH. */
  cwd: string;
  /** What the user can do if it does not run. */
  remedy: string;
}

export function findBinary(extensionPath: string): Binary {
  const cwd = extensionPath;
  const chosen = pathSetting('path');
  if (chosen) {
    return { command: resolve(chosen), cwd, remedy: 'Correct or clear the setting turnlint.path.' };
  }
  const bundled = path.join(extensionPath, 'bin', process.platform === 'win32' ? 'turnlint.exe' : 'turnlint');
  if (existsSync(bundled)) {
    return { command: bundled, cwd, remedy: 'Install the extension built for this platform, or set turnlint.path.' };
  }
  return { command: 'turnlint', cwd, remedy: 'Install turnlint on PATH, or set turnlint.path.' };
}

function resolve(chosen: string): string {
  if (path.basename(chosen) === chosen) {
    return chosen;
  }
  if (/^~[/\\]/.test(chosen)) {
    return path.join(homedir(), chosen.slice(2));
  }
  return path.resolve(workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir(), chosen);
}

/** Runs the binary once, since the language client's own errors do not say why a server failed to start. */
export function versionOf({ command, cwd }: Binary): Promise<string> {
  return new Promise((succeed, fail) => {
    execFile(command, ['--version'], { cwd, timeout: 60_000 }, (error, stdout, stderr) => {
      if (!error && stdout.startsWith('turnlint ')) {
        succeed(stdout.trim());
      } else {
        fail(new Error(`${command} ${error ? describe(error, stderr) : 'is not turnlint'}`));
      }
    });
  });
}

function describe(error: ExecFileException, stderr: string): string {
  if (error.code === 'ENOENT') {
    return 'was not found';
  }
  if (error.code === 'EACCES') {
    return 'is not executable';
  }
  if (error.killed) {
    return 'did not answer';
  }
  return `failed: ${stderr.trim().split('\n')[0] || String(error.signal ?? error.code)}`;
}
