// A model behind an OpenAI-style chat completions endpoint.
import type { Model } from './headless.ts';

interface Completion {
  choices?: { message?: { content?: string }; finish_reason?: string }[];
}

/** `url` is the base, such as `http://127.0.0.1:8080/v1`. */
export function endpointModel(url: string, name: string, key: string | undefined): Model {
  const address = `${url.replace(/(\/chat\/completions)?\/*$/, '')}/chat/completions`;
  const fault = (status: number | null, message: string) => ({ fault: { status, message, is_out_of_quota: false } });
  return async ({ prompt, schema, max_tokens }) => {
    const format = schema && {
      type: 'json_schema',
      json_schema: { name: 'reply', strict: true, schema: JSON.parse(schema) },
    };
    const body = { model: name, messages: [{ role: 'user', content: prompt }], max_tokens };
    try {
      const response = await fetch(address, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ ...body, response_format: format || undefined }),
        // The chat goes to the address that the user named and to no other.
        redirect: 'error',
      });
      if (!response.ok) return fault(response.status, await response.text());
      const choice = ((await response.json()) as Completion).choices?.[0];
      return { reply: { text: choice?.message?.content ?? '', finish_reason: choice?.finish_reason ?? '' } };
    } catch (error) {
      return fault(null, String((error as Error).cause ?? error));
    }
  };
}
