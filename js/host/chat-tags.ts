// Starts each of the user's own generations with a `chat-N` tag.
import { context, on } from './context';

type Core = typeof import('../../pkg/scenekeeper.js');

interface Part {
  type: string;
  text?: string;
}

interface ChatPayload {
  type?: string;
  messages?: { content?: string | Part[] | null }[];
}

/** NovelAI calls its prompt `input`. */
type TextPayload = Partial<Record<'prompt' | 'input' | 'negative_prompt', unknown>>;

/** Room for the instruct sequences and expanded macros that follow a quiet prompt's own words, in characters. */
const QUIET_PROMPT_SLACK = 2000;
const MAX_WAITING_QUIET_PROMPTS = 8;

export function tagUserGenerations(core: () => Core, isOn: () => boolean): void {
  const building = new PromptsBeingBuilt();

  function blockFor(kind: string | undefined): string | undefined {
    if (kind === undefined || !isOn()) return undefined;
    const { chat, chatId } = context();
    const operation = core().chatOperation(kind, chat.length);
    return operation && core().formatMetadata(chatId ?? '', operation);
  }

  /** A copy, because the payload shares its objects with the host. Images and plain text never cross into wasm. */
  function defused<T>(value: T): T {
    if (typeof value === 'string') return (value.includes('ST_METADATA') ? core().defuseMetadata(value) : value) as T;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(defused) as T;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, defused(inner)])) as T;
  }

  // Fires once for each real request, and names its own type: `quiet` for anyone's `generateRaw`.
  function tagChatCompletion(payload: ChatPayload): void {
    const block = blockFor(payload.type ?? 'normal');
    if (!block) return;
    const [first, ...others] = defused(payload.messages ?? []);
    if (first) payload.messages = [{ ...first, content: startingWith(block, first.content) }, ...others];
  }

  // Fires for every API, but never for `generateRaw`.
  function tagTextCompletion(payload: TextPayload, isDryRun?: boolean): void {
    if (isDryRun) return;
    const key = typeof payload.input === 'string' ? 'input' : 'prompt';
    const prompt = payload[key];
    if (typeof prompt !== 'string') return;
    const block = blockFor(building.finish(prompt));
    if (!block) return;
    payload[key] = block + defused(prompt);
    if (payload.negative_prompt) payload.negative_prompt = defused(payload.negative_prompt);
  }

  // Other extensions may still add to the prompt's start, and may have subscribed since the last generation.
  function listenLast(): void {
    on('CHAT_COMPLETION_SETTINGS_READY', tagChatCompletion, 'makeLast');
    on('GENERATE_AFTER_DATA', tagTextCompletion, 'makeLast');
  }

  listenLast();
  on('GROUP_WRAPPER_STARTED', () => building.handOverToGroup());
  on(
    'GENERATION_AFTER_COMMANDS',
    (kind: string | undefined, options: { quiet_prompt?: string } | undefined, isDryRun?: boolean) => {
      if (isDryRun) return;
      listenLast();
      if (context().mainApi !== 'openai') building.start(kind ?? 'normal', options?.quiet_prompt ?? '');
    },
  );
}

function startingWith(block: string, content: string | Part[] | null | undefined): string | Part[] {
  if (!Array.isArray(content)) return block + (content ?? '');
  const opening = content.find((part) => part.type === 'text');
  if (!opening) return [{ type: 'text', text: block }, ...content];
  return content.map((part) => (part === opening ? { ...part, text: block + (part.text ?? '') } : part));
}

/**
 * Tells whose text prompt is ready, which the host does not say. The user has one generation at a time, but quiet ones
 * start and finish around it in any order, or fail unannounced. Each is known by the instruction that ends its prompt.
 */
class PromptsBeingBuilt {
  #userKind: string | undefined;
  #quietPrompts: string[] = [];
  #isLatestQuiet = false;

  start(kind: string, quietPrompt: string): void {
    this.#isLatestQuiet = kind === 'quiet';
    if (this.#isLatestQuiet)
      this.#quietPrompts = [...this.#quietPrompts, quietPrompt].slice(-MAX_WAITING_QUIET_PROMPTS);
    else this.#userKind = kind;
  }

  /** A group's generation builds no prompt itself: it starts another for each member. */
  handOverToGroup(): void {
    if (this.#isLatestQuiet) this.#quietPrompts.pop();
    else this.#userKind = undefined;
    this.#isLatestQuiet = false;
  }

  /** The generation type of this prompt, if it is known. */
  finish(prompt: string): string | undefined {
    const quiet = this.#quietPrompts.findLastIndex((instruction) =>
      prompt.slice(-instruction.length - QUIET_PROMPT_SLACK).includes(longestLiteral(instruction)),
    );
    if (quiet >= 0) {
      this.#quietPrompts.splice(quiet, 1);
      return 'quiet';
    }
    const kind = this.#userKind;
    this.#userKind = undefined;
    return kind;
  }
}

/** The longest stretch that the host's macros and line clean-up leave as it is. */
function longestLiteral(instruction: string): string {
  const stretches = instruction.split(/\{\{[^{}]*\}\}|<\w+>|[\r\n]/).map((stretch) => stretch.trim());
  return stretches.reduce((longest, stretch) => (stretch.length > longest.length ? stretch : longest), '');
}
