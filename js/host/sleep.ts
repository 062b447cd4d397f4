/** With no delay, this only lets the page breathe: a timer would be slowed to one a second in a background tab. */
export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    if (milliseconds > 0) return void setTimeout(resolve, milliseconds);
    // Where the browser offers it, the host's own work and the next frame go first.
    if ('scheduler' in globalThis && !document.hidden)
      return void scheduler.postTask(resolve, { priority: 'background' });
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
