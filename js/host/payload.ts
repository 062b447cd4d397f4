// Request bodies, built by the host's request services from a copy of the settings. The user's own never change.

import type { ModelRequest } from '../generated/types';
import { contextTokens, type Route } from './connection';
import { context, type Fields, hostModule, type PromptMessage } from './context';

interface ChatModule {
  proxies: { name: string; url: string; password: string }[];
  /** By preset key: control, settings key, is a checkbox, is part of the connection. */
  settingsToUpdate: Record<string, [string, string, boolean, boolean]>;
}

interface InstructModule {
  getInstructStoppingSequences(options: { customInstruct: Fields; useStopStrings: boolean }): string[];
}

/** The host reads a profile's one address into whichever of these its source uses. */
const ADDRESS_FIELDS = [
  'custom_url',
  'vertexai_region',
  'zai_endpoint',
  'siliconflow_endpoint',
  'minimax_endpoint',
  'pollinations_endpoint',
];

const select = (fields: Fields, isWanted: (key: string, value: unknown) => boolean): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key, value]) => isWanted(key, value)));
const defined = (fields: Fields): Fields => select(fields, (_, value) => value !== undefined);

function messages(content: string, prefill: string): PromptMessage[] {
  return prefill
    ? [
        { role: 'user', content },
        { role: 'assistant', content: prefill },
      ]
    : [{ role: 'user', content }];
}

export async function chatPayload(request: ModelRequest, { profile, profilePreset, preset }: Route): Promise<Fields> {
  const { proxies, settingsToUpdate } = await hostModule<ChatModule>('scripts/openai.js');
  const { ChatCompletionService, CONNECT_API_MAP, getChatCompletionModel } = context();
  const isConnection = (key: string): boolean => settingsToUpdate[key]?.[3] === true;
  const proxy = proxies.find(({ name }) => name === profile?.proxy);

  // A chosen preset gives parameters only, and nothing of the live connection may reach a profile's provider.
  const connection = profile && {
    custom_include_headers: '',
    custom_include_body: '',
    custom_exclude_body: '',
    custom_prompt_post_processing: '',
    ...select(profilePreset, isConnection),
    chat_completion_source: CONNECT_API_MAP[profile.api ?? '']?.source,
    reverse_proxy: '',
  };
  const address = profile && {
    ...Object.fromEntries(ADDRESS_FIELDS.map((field) => [field, profile['api-url']])),
    secret_id: profile['secret-id'],
    reverse_proxy: proxy?.url,
    proxy_password: proxy?.password,
    custom_prompt_post_processing: profile['prompt-post-processing'],
  };
  const payload = await ChatCompletionService.presetToGeneratePayload(
    select(preset, (key) => !isConnection(key)),
    { ...connection, openai_max_tokens: request.max_tokens, enable_web_search: false, request_images: false },
    defined({
      ...address,
      model: profile ? profile.model : getChatCompletionModel(),
      messages: messages(request.tag + request.prompt, request.prefill),
    }),
  );
  const json_schema = request.schema ? { name: 'reply', strict: true, value: JSON.parse(request.schema) } : undefined;
  return { ...payload, json_schema, stop: undefined, logprobs: undefined };
}

export async function textPayload(request: ModelRequest, route: Route): Promise<Fields> {
  const { getInstructStoppingSequences } = await hostModule<InstructModule>('scripts/instruct-mode.js');
  const { TextCompletionService, CONNECT_API_MAP, getPresetManager, powerUserSettings } = context();
  const { profile, preset } = route;
  const live = powerUserSettings.instruct.enabled ? powerUserSettings.instruct : undefined;
  const instruct = profile ? getPresetManager('instruct')?.getCompletionPresetByName(profile.instruct ?? '') : live;
  const unnamed = { names_behavior: 'none', enabled: true };
  const prompt = instruct
    ? TextCompletionService.constructPrompt(messages(request.prompt, request.prefill), instruct, unnamed)
    : `${request.prompt}\n\n${request.prefill}`;
  // The user's stop strings, bans and grammar are for their roleplay, and would cut JSON short.
  const stop = instruct
    ? getInstructStoppingSequences({ customInstruct: { ...instruct, ...unnamed }, useStopStrings: false })
    : [];
  return TextCompletionService.presetToGeneratePayload(
    preset,
    {
      genamt: request.max_tokens,
      json_schema: request.schema && JSON.parse(request.schema),
      grammar_string: '',
      send_banned_tokens: false,
      ban_eos_token: false,
      ignore_eos_token: false,
    },
    defined({
      prompt: request.tag + prompt,
      stream: false,
      model: profile?.model,
      api_type: profile ? CONNECT_API_MAP[profile.api ?? '']?.type : context().textCompletionSettings.type,
      api_server: profile?.['api-url'],
      secret_id: profile?.['secret-id'],
      stop,
      stopping_strings: stop,
      truncation_length: contextTokens(route),
      num_ctx: contextTokens(route),
    }),
  );
}
