// The whole chat as one bar. It has one path for each state, however many scenes there are.

import { useEffect, useMemo, useState } from 'preact/hooks';
import { view } from '../../core';
import type { RecapState, Status, Timeline as TimelineView } from '../../generated/types';
import { t } from '../../host/words';
import { chatElement, indexOfElement, messageAt } from '../chat/messages';
import { rangeOf, stateLabel } from '../labels';
import { useHeavyView } from './views';

type Shade = RecapState | 'open' | 'unscanned';

/** The gap between scenes, as a share of the bar. */
const GAP = 1 / 250;

function shadeLabel(shade: Shade): string {
  if (shade === 'open') return t`Current scene`;
  return shade === 'unscanned' ? t`Not scanned` : stateLabel(shade);
}

/** One unit across is one message. */
function pathsOf({ spans, unscanned }: TimelineView, messages: number): [Shade, string][] {
  const paths = new Map<Shade, string>();
  const add = (shade: Shade, start: number, width: number, top: number, height: number): void =>
    void paths.set(shade, `${paths.get(shade) ?? ''}M${start} ${top}h${width}v${height}h${-width}z`);
  for (const [start, end, state] of spans) {
    const length = end + 1 - start;
    // Scenes that are thinner than a gap run together, or the bar would be all gaps.
    add(state ?? 'open', start, length > 2 * GAP * messages ? length - GAP * messages : length, 0, 20);
  }
  for (const [start, end] of unscanned) add('unscanned', start, end + 1 - start, 24, 2);
  return [...paths];
}

export function Timeline({ status, jump }: { status: Status; jump(index: number): void }) {
  const { messages } = status;
  const timeline = useHeavyView(status, (views) => views.timeline());
  const paths = useMemo(() => (timeline ? pathsOf(timeline, messages) : []), [timeline]);

  function spanAt({ clientX, currentTarget }: MouseEvent) {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const index = ((clientX - left) / width) * messages;
    return timeline?.spans.find(([, end]) => index < end + 1);
  }
  function nameSpan(event: MouseEvent): void {
    const span = spanAt(event);
    const scene = span && view((views) => views.divider(span[1]));
    (event.currentTarget as HTMLElement).title = scene ? `${scene.name}\n${rangeOf(scene)}`.trim() : t`Current scene`;
  }

  return (
    <div>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the list below makes the same jumps by keyboard */}
      <div
        class="scenekeeper_timeline"
        role="img"
        aria-label={t`Timeline of the chat`}
        onClick={(event) => jump(spanAt(event)?.[0] ?? messages - 1)}
        onMouseMove={nameSpan}
      >
        <svg viewBox={`0 0 ${messages} 26`} preserveAspectRatio="none" aria-hidden="true">
          {paths.map(([shade, path]) => (
            <path key={shade} data-state={shade} d={path} />
          ))}
        </svg>
        <Reader messages={messages} />
      </div>
      <div class="sk-row sk-legend">
        {paths.map(([shade]) => (
          <small key={shade}>
            <span class="sk-dot" data-state={shade} /> {shadeLabel(shade)}
          </small>
        ))}
        <small>▼ {t`You are here`}</small>
      </div>
    </div>
  );
}

function Reader({ messages }: { messages: number }) {
  const [place, setPlace] = useState<number>();
  // Measured after the paint, when it costs no layout.
  useEffect(() => {
    function measure(): void {
      const [top = 0, bottom = 0] = [messageAt('top'), messageAt('bottom')].map((edge) => edge && indexOfElement(edge));
      setPlace((top + bottom + 1) / 2);
    }
    measure();
    chatElement.addEventListener('scroll', measure, { passive: true });
    return () => chatElement.removeEventListener('scroll', measure);
  }, []);
  return (
    <span class="sk-reader" hidden={!place} style={{ left: `${(100 * (place ?? 0)) / messages}%` }}>
      ▼
    </span>
  );
}
