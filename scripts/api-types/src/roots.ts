// The bodies that turnlint checks. Beta's types include the stable ones.

import type { MessageCreateParamsBase } from '@anthropic-ai/sdk/resources/beta/messages/messages';

/** With what the API takes and the SDK leaves out. Whether a body needs a model and a limit depends on where it is sent. */
export interface Request extends Omit<MessageCreateParamsBase, 'model' | 'max_tokens'> {
  model?: MessageCreateParamsBase['model'];
  max_tokens?: number;
  temperature?: number;
  top_p?: number;
  top_k?: number;
  anthropic_version?: 'bedrock-2023-05-31' | 'vertex-2023-10-16' | (string & {});
  anthropic_beta?: string[];
}

export interface BatchItem {
  custom_id: string;
  params: Request;
}

export interface Batch {
  requests: BatchItem[];
}
