import { commands, type ExtensionContext, window, workspace } from 'vscode';

import { findBinary } from './binary';
import { explainError } from './explain';
import { watchForLargeFiles } from './largeFiles';
import { rescueConversation } from './rescue';
import { Server } from './server';

let running: Server | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel('turnlint', { log: true });
  const server = new Server(context.extensionPath, log);
  running = server;

  context.subscriptions.push(
    log,
    watchForLargeFiles(),
    commands.registerCommand('turnlint.restart', () => server.restart()),
    commands.registerCommand('turnlint.showLog', () => {
      log.show();
    }),
    commands.registerCommand('turnlint.fixAll', () =>
      commands.executeCommand('editor.action.codeAction', { kind: 'source.fixAll.turnlint', apply: 'first' }),
    ),
    commands.registerCommand('turnlint.explain', () => explainError(server)),
    commands.registerCommand('turnlint.rescue', () => rescueConversation(findBinary(context.extensionPath))),
    workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    workspace.onDidChangeConfiguration(async (change) => {
      if (['enable', 'path', 'trace'].some((key) => change.affectsConfiguration(`turnlint.${key}`))) {
        await server.restart();
      } else if (change.affectsConfiguration('turnlint.configPath')) {
        await server.sendSettings();
      }
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
