// The settings drawer among the host's extensions. It is always in the page, for scripts that set its controls.

import { render } from 'preact';
import { subscribeToOutline, view } from '../../core';
import { on } from '../../host/context';
import { createRoot } from '../dom';
import { watchCore } from '../link';
import { Shown } from './controls';
import { SettingsForm } from './form';

/** After these, the host may have other profiles or presets to offer. */
const LIST_EVENTS = [
  'APP_READY',
  'CONNECTION_PROFILE_CREATED',
  'CONNECTION_PROFILE_UPDATED',
  'CONNECTION_PROFILE_DELETED',
  'MAIN_API_CHANGED',
  'PRESET_CHANGED',
  'PRESET_DELETED',
  'PRESET_RENAMED',
];

export function mountSettings(): void {
  const drawer = Object.assign(document.createElement('div'), { id: 'scenekeeper_settings' });
  render(
    <div class="inline-drawer">
      <div class="inline-drawer-toggle inline-drawer-header">
        <b>Scenekeeper</b>
        <div class="inline-drawer-icon fa-solid fa-circle-chevron-down down" title="Scenekeeper" />
      </div>
      <div class="inline-drawer-content" />
    </div>,
    drawer,
  );
  // The header stays outside our root, because the host's key handler is what opens it.
  const root = createRoot('auto_scene_break_settings sk-stack');
  drawer.querySelector('.inline-drawer-content')?.append(root);

  let drawn = '';
  function draw(isForced: boolean): void {
    const settings = view((views) => views.settings());
    const current = JSON.stringify(settings);
    if (!settings || (current === drawn && !isForced)) return;
    drawn = current;
    render(
      <Shown.Provider value={{ ...settings, redraw }}>
        <SettingsForm />
      </Shown.Provider>,
      root,
    );
  }
  const redraw = (): void => draw(true);

  redraw();
  watchCore(() => draw(false), subscribeToOutline);
  for (const event of LIST_EVENTS) on(event, redraw);
  drawer.querySelector('.inline-drawer-toggle')?.addEventListener('click', redraw);
  document.getElementById('extensions_settings2')?.append(drawer);
}
