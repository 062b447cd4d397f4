// Sending a request to a model, and reporting what came back as it came.

import type { Fault, ModelRequest, ModelResponse } from '../generated/types';
import { CHAT_API, findRoute, TEXT_API } from './connection';
import { context, type Fields, on } from './context';
import { chatPayload, textPayload } from './payload';

/** The fields in which the host's server and the providers behind it report. */
interface Answer {
  error?: boolean | string | { message?: string; type?: string; code?: string | number };
  message?: unknown;
  quota_error?: boolean;
  status?: unknown;
  response?: unknown;
  choices?: { finish_reason?: string }[];
  stop_reason?: string;
  done_reason?: string;
  content?: string | { type: string; input?: unknown }[];
}

const underWay = new Map<number, AbortController>();

export const abort = (call: number): void => underWay.get(call)?.abort();
export const abortAll = (): void => underWay.forEach((controller) => void controller.abort());

export async function generateRaw(call: number, request: ModelRequest): Promise<ModelResponse> {
  const controller = new AbortController();
  underWay.set(call, controller);
  try {
    const route = findRoute(request.profile, request.preset);
    if (typeof route === 'string') throw new Error(route);
    if (route.api === CHAT_API) return await post('chat', await chatPayload(request, route), controller.signal);
    if (route.api === TEXT_API) return await post('text', await textPayload(request, route), controller.signal);
    return await generateLive(request, route.api);
  } catch (error) {
    const message = error instanceof Error ? error.message : JSON.stringify(error);
    return { fault: { status: null, message, is_out_of_quota: false } };
  } finally {
    if (underWay.get(call) === controller) underWay.delete(call);
  }
}

/** The services' own `sendRequest` would drop the status, the quota flag and the provider's explanation. */
async function post(kind: 'chat' | 'text', payload: Fields, signal: AbortSignal): Promise<ModelResponse> {
  const response = await fetch(`/api/backends/${kind}-completions/generate`, {
    method: 'POST',
    headers: context().getRequestHeaders(),
    body: JSON.stringify(payload),
    signal,
  });
  const answer: Answer = await response.json().catch(() => {
    throw new Error(`SillyTavern answered ${response.status}`);
  });
  if (!response.ok || answer.error) return { fault: faultOf(response, answer) };
  // The host asks Claude for a schema by forcing a tool call.
  const tool = Array.isArray(answer.content) ? answer.content.find(({ type }) => type === 'tool_use') : undefined;
  const text = tool
    ? JSON.stringify(tool.input)
    : context().extractMessageFromData(answer, kind === 'chat' ? CHAT_API : TEXT_API);
  const finish = answer.choices?.[0]?.finish_reason ?? answer.stop_reason ?? answer.done_reason ?? '';
  return { reply: { text: String(text ?? ''), finish_reason: String(finish) } };
}

function faultOf(response: Response, answer: Answer): Fault {
  const error = typeof answer.error === 'object' && answer.error ? answer.error : { message: answer.error };
  const { message, type, code } = error as Fields;
  const statuses = [answer.status, code, response.status];
  const words = [message, type, code, answer.response, answer.message].filter(
    (part) => typeof part === 'string' && part,
  );
  // This is all that the host's server says when it has no key for a source.
  const lacksKey = response.status === 400 && answer.error === true && words.length === 0;
  return {
    status:
      statuses.find(
        (status): status is number => Number.isInteger(status) && Number(status) >= 400 && Number(status) < 600,
      ) ?? null,
    message: lacksKey ? 'no API key' : words.join(': '),
    is_out_of_quota: answer.quota_error === true,
  };
}

/** For the APIs that the services lack. The host runs macros in the prompt, so the text is swapped in afterwards. */
async function generateLive(request: ModelRequest, api: string): Promise<ModelResponse> {
  const { eventSource, eventTypes, generateRawData, extractMessageFromData, uuidv4 } = context();
  const placeholder = uuidv4();
  const swapIn = (data: { prompt: string }): void => {
    if (data.prompt.includes(placeholder))
      data.prompt = request.tag + data.prompt.replace(placeholder, () => request.prompt);
  };
  on('GENERATE_AFTER_COMBINE_PROMPTS', swapIn, 'makeFirst');
  try {
    const answer = await generateRawData({ prompt: placeholder, prefill: request.prefill });
    return { reply: { text: extractMessageFromData(answer, api), finish_reason: '' } };
  } finally {
    eventSource.removeListener(eventTypes.GENERATE_AFTER_COMBINE_PROMPTS ?? '', swapIn);
  }
}
