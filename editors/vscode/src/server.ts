import { commands, LogLevel, type LogOutputChannel, window } from 'vscode';
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  type ShowMessageParams,
} from 'vscode-languageclient/node';

import { type Binary, findBinary, versionOf } from './binary';
import { isEnabled, isTracing, pathSetting } from './settings';
import { messageOf, withoutLinks } from './text';

// The extension runs where the files are, so those of a remote workspace have the scheme `file` too.
const documentSelector = [
  ...['json', 'jsonc', 'jsonl', 'yaml', 'sse'].flatMap((language) => [
    { scheme: 'file', language },
    { scheme: 'untitled', language },
  ]),
  { scheme: 'file', pattern: '**/*.{ndjson,har,sse}' },
];

/** The life of the language server. Starts and stops take turns, so that two servers never run at once. */
export class Server {
  private client: LanguageClient | undefined;
  private lastTurn: Promise<void> = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    void this.stop();
    return this.inTurn(() => this.start());
  }

  stop(): Promise<void> {
    return this.inTurn(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose();
    });
  }

  async runningClient(): Promise<LanguageClient | undefined> {
    await this.lastTurn;
    return this.client?.isRunning() ? this.client : undefined;
  }

  async sendSettings(): Promise<void> {
    const client = await this.runningClient();
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { turnlint: settings() } });
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    this.lastTurn = this.lastTurn.then(step).catch((error: unknown) => {
      this.log.error(messageOf(error));
    });
    return this.lastTurn;
  }

  private async start(): Promise<void> {
    if (!isEnabled()) {
      this.log.info('Not started, because turnlint.enable is off');
      return;
    }
    const binary = findBinary(this.extensionPath);
    try {
      this.log.info(`Starting ${await versionOf(binary)} from ${binary.command}`);
      this.client = createClient(binary, this.log);
      await this.client.start();
    } catch (error) {
      const message = `turnlint cannot start: ${messageOf(error)}. ${binary.remedy}`;
      this.log.error(message);
      void offerHelp(message);
    }
  }
}

function settings(): { configPath: string } {
  return { configPath: pathSetting('configPath') };
}

function createClient({ command, cwd }: Binary, log: LogOutputChannel): LanguageClient {
  const client = new LanguageClient(
    'turnlint',
    { command, args: ['server'], options: { cwd } },
    {
      documentSelector,
      initializationOptions: settings,
      outputChannel: log,
      traceOutputChannel: isTracing() ? alwaysTracing(log) : log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    },
  );
  client.onNotification(ShowMessageNotification.type, showMessage);
  return client;
}

/** The client heeds `trace.server` only while its channel is at the trace level, which the user would have to set too. */
function alwaysTracing(log: LogOutputChannel): LogOutputChannel {
  return Object.create(log, {
    logLevel: { value: LogLevel.Trace },
    trace: { value: log.info.bind(log) },
  }) as LogOutputChannel;
}

function showMessage({ type, message }: ShowMessageParams): void {
  const text = withoutLinks(message);
  if (type === MessageType.Error) {
    void window.showErrorMessage(text);
  } else if (type === MessageType.Warning) {
    void window.showWarningMessage(text);
  } else {
    void window.showInformationMessage(text);
  }
}

async function offerHelp(message: string): Promise<void> {
  const choice = await window.showErrorMessage(withoutLinks(message), 'Open Settings', 'Show Log');
  if (choice === 'Open Settings') {
    await commands.executeCommand('workbench.action.openSettings', 'turnlint.path');
  } else if (choice === 'Show Log') {
    await commands.executeCommand('turnlint.showLog');
  }
}
