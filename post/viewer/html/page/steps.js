// Tells the state when the user begins to do something new, so that Back undoes one thing at a time. keys.js does the
// same for the keys that it knows.

/** @param {import('./state.js').State} state */
export function installSteps(state) {
  // These listeners come before those of the event's target, which change the state.
  const early = { capture: true, passive: true };
  addEventListener('pointerdown', ({ pointerType }) => pointerType === 'mouse' || state.beginStep(), early);
  // Only this event counts the clicks. A double click is one step.
  addEventListener('mousedown', ({ detail }) => detail === 2 || state.beginStep(), early);
  addEventListener('change', () => state.beginStep(), early);
  addEventListener('wheel', () => state.beginStep('wheel'), early);
  addEventListener('input', () => state.beginStep('typing'), early);
  // A click without a count was made with a key.
  addEventListener('click', ({ detail }) => detail || state.beginStep(), early);
}
