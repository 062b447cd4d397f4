// Looking up a connection profile and a preset, without selecting either.

import type { Availability, Connection } from '../generated/types';
import { context, type Fields, type Profile, script } from './context';

export const CHAT_API = 'openai';
export const TEXT_API = 'textgenerationwebui';

export interface Route {
  api: string;
  /** None for the live connection. */
  profile?: Profile;
  /** The preset that the profile names. */
  profilePreset: Fields;
  /** The one to take parameters from: the chosen one, or else the profile's. */
  preset: Fields;
}

const profiles = (): Profile[] => context().extensionSettings.connectionManager?.profiles ?? [];
const apiOf = (profile: Profile): string => context().CONNECT_API_MAP[profile.api ?? '']?.selected ?? '';
const hasService = (api: string): boolean => api === CHAT_API || api === TEXT_API;

/** Auto-Recap's settings, and people, name a profile by its name. */
const findProfile = (key: string): Profile | undefined =>
  profiles().find(({ id }) => id === key) ?? profiles().find(({ name }) => name === key);

export const usableProfiles = (): Profile[] => profiles().filter((profile) => hasService(apiOf(profile)));

export function presetNames(profileKey: string): string[] {
  const profile = findProfile(profileKey);
  const api = profile ? apiOf(profile) : context().mainApi;
  return hasService(api) ? (context().getPresetManager(api)?.getAllPresets() ?? []) : [];
}

export function findRoute(profileKey: string, presetName: string): Route | Exclude<Availability, 'ready' | 'offline'> {
  const profile = profileKey ? findProfile(profileKey) : undefined;
  if (profileKey && !profile) return 'profile_missing';
  const api = profile ? apiOf(profile) : context().mainApi;
  if (profile && !hasService(api)) return 'profile_unsupported';
  const find = (name?: string): Fields | undefined =>
    name && hasService(api) ? context().getPresetManager(api)?.getCompletionPresetByName(name) : undefined;
  const profilePreset = find(profile?.preset) ?? {};
  const preset = presetName ? find(presetName) : profilePreset;
  return preset ? { api, profile, profilePreset, preset } : 'preset_missing';
}

export function contextTokens({ api, preset }: Route): number {
  const { chatCompletionSettings, maxContext } = context();
  if (!hasService(api)) return script.getMaxContextTokens();
  const size =
    api === CHAT_API
      ? preset.openai_max_context || chatCompletionSettings.openai_max_context
      : preset.max_length || maxContext;
  return Math.floor(Number(size));
}

export function describeConnection(profileKey: string, presetName: string): Connection {
  const route = findRoute(profileKey, presetName);
  if (typeof route === 'string') {
    const label = route === 'preset_missing' ? presetName : (findProfile(profileKey)?.name ?? profileKey);
    return { label, availability: route, context_tokens: 0, fixed_reply_tokens: null };
  }
  const { onlineStatus, getChatCompletionModel } = context();
  return {
    label: route.profile?.name ?? ((route.api === CHAT_API && getChatCompletionModel()) || onlineStatus),
    availability: route.profile || onlineStatus !== 'no_connection' ? 'ready' : 'offline',
    context_tokens: contextTokens(route),
    // The host can change the reply's length on these APIs only by changing the user's setting.
    fixed_reply_tokens: hasService(route.api) ? null : Number(script.amount_gen),
  };
}
