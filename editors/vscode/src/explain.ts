import { env, window } from 'vscode';
import { ExecuteCommandRequest, type Location } from 'vscode-languageclient/node';

import type { Server } from './server';
import { messageOf, showPlainly } from './text';

interface Explanation {
  message: string;
  location: Location | null;
}

export async function explainError(server: Server): Promise<void> {
  const editor = window.activeTextEditor;
  const client = await server.runningClient();
  if (!client) {
    await showPlainly('The server is not running. "turnlint: Show Log" says why.');
    return;
  }
  if (!editor) {
    await showPlainly('First open the request or transcript that the error is about.');
    return;
  }
  const errorText = await window.showInputBox({
    prompt: 'Paste the error that the API returned for this file',
    value: await copiedError(),
    ignoreFocusOut: true,
  });
  if (!errorText?.trim()) {
    return;
  }
  try {
    const { message, location } = (await client.sendRequest(ExecuteCommandRequest.type, {
      command: 'turnlint.server.explain',
      arguments: [client.code2ProtocolConverter.asUri(editor.document.uri), errorText],
    })) as Explanation;
    if (location) {
      const { uri, range } = client.protocol2CodeConverter.asLocation(location);
      await window.showTextDocument(uri, { selection: range, viewColumn: editor.viewColumn });
    }
    await showPlainly(message);
  } catch (error) {
    await showPlainly(messageOf(error));
  }
}

/** The clipboard, if it looks like an API error. Anything else could be a secret, and stays off the screen. */
async function copiedError(): Promise<string> {
  const copied = await env.clipboard.readText().then(undefined, () => '');
  return /invalid_request_error|\b(messages|tools)\.\d/.test(copied) ? copied.replace(/\s+/g, ' ').trim() : '';
}
