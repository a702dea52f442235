// Times the page from within: from an input event until the frame that answers it is painted.

const PATIENCE = 120_000;

function deepQuery(selector) {
  const hosts = [...document.querySelectorAll("[data-testid=stBidiComponentIsolated]")];
  const roots = [document, ...hosts.map((host) => host.shadowRoot).filter(Boolean)];
  return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

async function paintedOnce(ready) {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const deadline = performance.now() + PATIENCE;
  do {
    if ((await nextFrame()) > deadline) throw new Error("The page never answered.");
  } while (!ready());
  // That frame has yet to be painted. It has been by the time that the next one begins.
  await nextFrame();
}

window.untilPainted = (selector) => paintedOnce(() => deepQuery(selector).length > 0);

/**
 * Wait for an event of the given type, and then for a change in the number or the text of the
 * elements that match `selector`. `window.stopwatch` resolves to the milliseconds between them.
 */
window.armStopwatch = (type, selector) => {
  const look = () => JSON.stringify(deepQuery(selector).map((element) => element.textContent));
  const before = look();
  const run = async (event) => {
    await paintedOnce(() => look() !== before);
    return performance.now() - event.timeStamp;
  };
  window.stopwatch = new Promise((resolve) =>
    addEventListener(type, (event) => resolve(run(event)), { capture: true, once: true }),
  );
};
