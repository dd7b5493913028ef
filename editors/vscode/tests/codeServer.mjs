// Runs VS Code, as code-server, with the extension installed and nothing of the user's own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

import { until } from './wait.mjs';

const quietSettings = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'files.autoSave': 'off',
  'json.schemaDownload.enable': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'workbench.editorLargeFileConfirmation': 1024,
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

export function required(name) {
  if (!process.env[name]) throw new Error(`${name} is not set. Run these tests with .ci/vscode`);
  return process.env[name];
}

// The package's own launcher would take whichever Node is on PATH.
function invocation(home, extensions, args) {
  const prefix = required('TURNLINT_CODE_SERVER');
  const folders = ['--user-data-dir', path.join(home, 'data'), '--extensions-dir', extensions];
  // No turnlint is on this PATH, so the server can only come from the VSIX.
  const env = { HOME: home, TMPDIR: home, PATH: '/usr/bin:/bin', EXTENSIONS_GALLERY: '{}' };
  return [path.join(prefix, 'bin/node'), [path.join(prefix, 'share/code-server'), ...folders, ...args], { env }];
}

export function installExtension(home, extensions) {
  execFileSync(...invocation(home, extensions, ['--install-extension', required('TURNLINT_VSIX')]));
}

export async function startCodeServer(home, extensions, { settings, trusted }) {
  // code-server is a remote window, and takes settings that name paths from the remote machine's file alone.
  for (const [scope, values] of Object.entries({ User: quietSettings, Machine: settings })) {
    mkdirSync(path.join(home, 'data', scope), { recursive: true });
    writeFileSync(path.join(home, 'data', scope, 'settings.json'), JSON.stringify(values));
  }
  const off = ['telemetry', 'update-check', 'proxy', 'getting-started-override', ...(trusted ? ['workspace-trust'] : [])];
  const flags = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', ...off.map((feature) => `--disable-${feature}`)];
  const [node, args, options] = invocation(home, extensions, flags);
  const child = spawn(node, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));

  async function stop() {
    if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
    await exited;
  }

  try {
    return { host: await until('code-server', () => /listening on http:\/\/([\d.:]+)\//.exec(output)?.[1]), stop };
  } catch (error) {
    await stop();
    throw new Error(output, { cause: error });
  }
}
